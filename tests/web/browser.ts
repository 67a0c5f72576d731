// Headless Chromium on the site, for the tests and the benchmark.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, type BrowserContextOptions, type Page } from 'playwright-core';
import { SITE, serve } from '../../integrations/web/demo/server.js';

export { SITE };
export const ROOT = join(SITE, '../../..');

export interface Visit {
  page: Page;
  /** Uncaught errors, and what the page has logged as an error or a warning. */
  complaints: string[];
  requests: string[];
}

export interface Browser {
  url: string;
  visit(path: string, options?: BrowserContextOptions): Promise<Visit>;
  /** A page with nothing in it but the demo's import map. */
  visitBlank(): Promise<Visit>;
  close(): Promise<void>;
}

/** The environment's CHROMIUM, or else the one on the path. */
function findChromium(): string {
  return (
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim()
  );
}

// Reading pixels back is what these pages are for.
const EXPECTED = /GPU stall due to ReadPixels/;

export async function launch(): Promise<Browser> {
  const server = await serve();
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--enable-unsafe-swiftshader', '--disable-quic', '--js-flags=--expose-gc'],
  });

  async function visit(path: string, options: BrowserContextOptions = {}): Promise<Visit> {
    const page = await browser.newPage(options);
    const opened: Visit = { page, complaints: [], requests: [] };
    page.setDefaultTimeout(120_000);
    page.on('pageerror', (error) => opened.complaints.push(error.message));
    page.on('request', (request) => opened.requests.push(request.url()));
    page.on('console', (message) => {
      const complains = ['error', 'warning'].includes(message.type()) && !EXPECTED.test(message.text());
      if (complains) opened.complaints.push(message.text());
    });
    await page.goto(new URL(path, server.url).href);
    return opened;
  }

  return {
    url: server.url,
    visit,
    visitBlank() {
      const [map] = /<script type="importmap">[^]*?<\/script>/.exec(
        readFileSync(join(SITE, 'index.html'), 'utf8'),
      )!;
      const name = `blank-${process.pid}.html`;
      writeFileSync(
        join(SITE, 'tests', name),
        `<!doctype html><base href="/"><link rel="icon" href="data:,">${map}`,
      );
      return visit(`tests/${name}`);
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
