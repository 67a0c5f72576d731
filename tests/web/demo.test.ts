// Uses the demo page as a visitor does.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import type { Page } from 'playwright-core';
import { SITE, launch } from './browser.js';

const browser = await launch();
after(() => browser.close());

const PHONE = { viewport: { width: 320, height: 520 }, hasTouch: true, isMobile: true };

async function figure(page: Page, name: string): Promise<number> {
  const text = await page.locator(`dt:text-is("${name}") + dd`).textContent();
  return Number(text?.replaceAll(',', ''));
}

/** Does something, and waits until it has changed a figure. */
async function change(page: Page, name: string, action: () => Promise<unknown>): Promise<number> {
  const before = await figure(page, name);
  await action();
  await page.locator(`dt:text-is("${name}") + dd:not(:text-is("${before.toLocaleString('en')}"))`).waitFor();
  return (await figure(page, name)) - before;
}

async function drop(page: Page, name: string, bytes: Buffer): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ([file, base64]) => {
      const data = new DataTransfer();
      data.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], file));
      return data;
    },
    [name, bytes.toString('base64')] as const,
  );
  await page.dispatchEvent('canvas', 'drop', { dataTransfer });
  await page.locator('#loading').waitFor({ state: 'hidden' });
}

const fixture = (name: string) => readFileSync(join(SITE, 'fixtures', name));

test('the demo', async (context) => {
  const { page, complaints, requests } = await browser.visit('?count=1', PHONE);

  await context.test('shows progress until the guard has come', async () => {
    const held = new Promise<() => Promise<void>>((resolve) => {
      void page.route('**/guard.muster.gz', (route) => resolve(() => route.continue()));
    });
    await page.reload();
    const release = await held;
    assert.ok(await page.locator('progress').isVisible());
    await release();
    await page.locator('#loading').waitFor({ state: 'hidden' });
    assert.equal(await page.locator('progress').getAttribute('value'), '1');
    assert.equal(await figure(page, 'Characters'), 1);
  });

  await context.test('fits a phone', async () => {
    const widths = await page.evaluate(() =>
      ['html', 'aside'].map((tag) => document.querySelector(tag)!.scrollWidth),
    );
    const canvas = (await page.locator('canvas').boundingBox())!;
    assert.deepEqual(widths, [320, 320]);
    assert.ok(canvas.width === 320 && canvas.height > 260 && canvas.height < 400);
  });

  await context.test('dresses and equips the guard', async () => {
    assert.equal(
      await change(page, 'Draw calls', () => page.getByLabel('held right').selectOption('sword')),
      1,
    );
    assert.ok(
      (await change(page, 'Triangles', () => page.getByLabel('worn chest').selectOption('cuirass'))) !== 0,
    );
    assert.ok(await page.getByLabel('cuirass', { exact: true }).isChecked());
    await page.getByRole('button', { name: 'attack' }).click();
    await page.locator('canvas').click();
  });

  await context.test('puts a dropped file in his place, and keeps its names as text', async () => {
    await change(page, 'Triangles', () => drop(page, '<img src=x>.muster', fixture('wardrobe.muster')));
    assert.equal(await page.locator('#name').textContent(), '<img src=x>.muster');
    assert.equal(
      await change(page, 'Draw calls', () => page.getByLabel('held right').selectOption('<b>rod</b>')),
      1,
    );
    assert.equal(await page.locator('img, option b').count(), 0);
  });

  await context.test('turns shadows on', async () => {
    assert.ok((await change(page, 'Draw calls', () => page.getByLabel('Shadows').check())) > 0);
  });

  await context.test('grows the crowd with the slider', async () => {
    assert.equal(await change(page, 'Characters', () => page.getByLabel('Count').fill('2')), 29);
  });

  await context.test('takes a GLB with levels', async () => {
    await change(page, 'Triangles', () => drop(page, 'figure.glb.gz', fixture('figure.glb.gz')));
    assert.deepEqual(await page.getByLabel('Clip').locator('option').allTextContents(), ['Bend']);
  });

  await context.test('names a damaged file, and goes on', async () => {
    for (const name of ['cut.muster', 'cut.glb']) {
      await drop(page, name, fixture(name.replace('cut', 'figure')).subarray(0, 500));
      assert.match((await page.getByRole('alert').textContent())!, new RegExp(`^${name}: .`));
    }
    assert.equal(await page.locator('#name').textContent(), 'figure.glb.gz');
  });

  assert.deepEqual(complaints, []);
  assert.deepEqual(
    requests.filter((url) => !url.replace(/^blob:/, '').startsWith(browser.url)),
    [],
  );
});
