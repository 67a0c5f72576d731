// `./dev web-demo [PORT]`
import { spawn } from 'node:child_process';
import { serve } from './server.js';

const { url } = await serve(Number(process.argv[2] ?? 0)).catch((error: Error) => {
  console.error(`The demo could not be served: ${error.message}`);
  process.exit(1);
});
console.log(`The demo is at ${url} until you press Ctrl-C.`);

if (process.stdout.isTTY) {
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  spawn(opener, [url], { stdio: 'ignore' }).on('error', () => console.log('Open it in a browser.'));
}
