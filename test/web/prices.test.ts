import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { AS_TYPED_CSV, convert, needsOffice } from '../support/office.ts';
import { makePlace, type Place } from '../support/place.ts';
import { type Page, redirect, startSite } from '../support/site.ts';

const product = (name: string, price: string) => `<title>Shop</title><h1>${name}</h1><p class="price">${price}</p>`;
const marked = (item: object, body = '') =>
  `<script type="application/ld+json">${JSON.stringify(item)}</script><h1>Mug</h1>${body}`;

const tabulate = (place: Place, ...args: string[]) =>
  place.whelk(['run', 'tabulate-prices', '--json', '--mode', 'edits', ...args.flatMap((arg) => ['--arg', arg])]);
const linesOf = (text: string) => text.trim().split(/\r?\n/);

describe(...needsOffice('forty pages'), () => {
  test('become a CSV and an XLSX that LibreOffice opens, and the result names the pages that failed', async () => {
    const goods = Array.from({ length: 40 }, (_, at) => ({ name: `Item ${at}`, price: at * 100 + 0.25 }));
    goods[4] = { name: 'Café crème €', price: 1299.5 };
    goods[5] = { name: '=1+1', price: 2 };
    goods[6] = { name: 'Mug, "large"', price: 3 };
    const pages: Record<string, Page> = Object.fromEntries(
      goods.map(({ name, price }, at) => [`/${at}`, product(name, `€${price}`)]),
    );
    const asked: number[] = [];
    await using site = await startSite({
      ...pages,
      '/0': redirect('/moved', 301),
      '/moved': product('Item 0', '0,25 €'),
      '/1': { status: 404, body: product('Gone', '€9') },
      '/2': () =>
        asked.push(performance.now()) === 1
          ? { status: 429, headers: { 'retry-after': '1' } }
          : product('Item 2', '€200.25'),
      '/3': () => undefined,
      '/4': {
        headers: { 'content-type': 'text/html' },
        body: Buffer.from(`<meta charset="windows-1252">${product('Café crème \x80', '1.299,50 \x80')}`, 'latin1'),
      },
    });
    const place = makePlace({ settings: site.settings });
    const urls = goods.map((_, at) => site.url(`/${at}`));

    const ended = await tabulate(place, `urls=${urls.join(' ')}`, 'wait=4');

    expect(ended.status).toBe(0);
    expect(ended.questions).toEqual([]);
    expect(ended.value.failed).toEqual([
      { url: urls[1], reason: 'HTTP 404' },
      { url: urls[3], reason: 'timed out after 4 s.' },
    ]);
    expect(ended.run.headline).toContain('38 of 40 pages');
    expect(ended.run.headline).toContain(`2 failed: ${urls[1]} (HTTP 404), ${urls[3]} (timed out after 4 s)`);
    expect(asked[1]! - asked[0]!).toBeGreaterThanOrEqual(990);

    const expected = (formula: string) => [
      '"name","price","currency","url"',
      ...goods
        .map(
          ({ name, price }, at) => `"${name.replaceAll('"', '""').replace('=', formula)}",${price},"EUR","${urls[at]}"`,
        )
        .filter((_, at) => at !== 1 && at !== 3),
    ];
    await convert(place, AS_TYPED_CSV, ['prices.xlsx']);
    // With no dialog to detect it in, LibreOffice must be told that a CSV file is in UTF-8.
    await convert(place, AS_TYPED_CSV, ['prices.csv'], ['--infilter=CSV:44,34,76']);
    expect(linesOf(place.read('office/prices-Sheet1.csv'))).toEqual(expected('='));
    expect(linesOf(place.read('office/prices-prices.csv'))).toEqual(expected("'="));
  });
});

test('finds the price however a shop states it, and says where there is no single one', async () => {
  const offer = { '@type': 'Offer', price: 7.5, priceCurrency: 'GBP' };
  const cases: [string, string][] = [
    [
      marked({
        '@graph': [
          { name: 'Mug', offers: { '@id': '#o' } },
          { '@id': '#o', ...offer },
        ],
      }),
      'Mug,7.5,GBP',
    ],
    [marked({ name: 'Mug', offers: { lowPrice: '3.125', priceCurrency: 'KWD' } }), 'Mug,3.125,KWD'],
    [
      marked([
        { name: 'Jug', offers: { price: 1 } },
        { name: 'Mug', offers: offer },
      ]),
      'Mug,7.5,GBP',
    ],
    [marked({ name: 'Mug', offers: offer }, '<p class="price">£99</p>'), 'Mug,7.5,GBP'],
    [product('Mug', 'US$ 1,299'), 'Mug,1299,USD'],
    [product('Mug', "CHF 1'299.90"), 'Mug,1299.9,CHF'],
    [product('Mug', '1&nbsp;299,00 zł'), 'Mug,1299,PLN'],
    [product('Mug', '<del>€20.00</del> <ins>€15.00</ins>'), 'Mug,15,EUR'],
    [product('Mug', '€12<sup>99</sup>'), 'Mug,12.99,EUR'],
    [product('Mug', '€12<sup>.99</sup>'), 'Mug,12.99,EUR'],
  ];
  const failures: [string, string][] = [
    [product('Mug', '€5 to €9'), 'no single price in "€5 to €9"'],
    ['<h1>About us</h1>', 'no price found'],
    ['<div id="app"></div><script src="app.js"></script>', 'This page is empty without JavaScript'],
  ];
  await using site = await startSite(Object.fromEntries([...cases, ...failures].map(([html], at) => [`/${at}`, html])));
  const place = makePlace({ settings: site.settings });
  const urls = Object.keys(site.pages).map((path) => site.url(path));

  const { value } = await tabulate(place, `urls=${urls.join(',')}`);

  expect(linesOf(place.read('prices.csv')).slice(1)).toEqual(cases.map(([, row], at) => `${row},${urls[at]}`));
  expect(value.failed.map(({ reason }: any) => reason)).toEqual(
    failures.map(([, why]) => expect.stringContaining(why)),
  );
});

test('takes the addresses from a list that a spreadsheet saved', async () => {
  await using site = await startSite({ '/a': product('Mug', '€4'), '/b': product('Jug', '€5') });
  const list = `\ufeffWatch list\r\n\r\nname;page\r\nMug;${site.url('/a')}\r\nJug; ${site.url('/b')}\r\nJug;${site.url('/b#top')}`;
  const place = makePlace({ settings: site.settings, files: { 'list.csv': Buffer.from(list, 'utf16le') } });
  const { value, questions } = await tabulate(place, 'file=list.csv', 'out=today.csv');
  expect(questions).toEqual([]);
  expect(value).toEqual({ prices: 2, files: ['today.csv', 'today.xlsx'], failed: [] });
});

test('writes nothing when no page gives a price', async () => {
  await using site = await startSite();
  const place = makePlace({ settings: site.settings, files: { 'prices.csv': 'mine' } });
  const { status, run } = await tabulate(place, `urls=${site.url('/gone')}`);
  expect(status).toBe(1);
  expect(run.result).toContain(`No page gave a price, so no file was written: ${site.url('/gone')} (HTTP 404)`);
  expect(place.read('prices.csv')).toBe('mine');
});

test('whelk demo prices does the job on its own shop, and Undo removes both files', async () => {
  const place = makePlace();
  const { status, stderr } = await place.whelk(['demo', 'prices'], { env: { TMPDIR: place.root } });
  expect(status).toBe(0);
  expect(stderr).toMatch(/39 of 40 pages.* 1 failed: \S+\/product\/23 \(HTTP 404\)/);
  const folder = /\S+whelk-demo-\w+/.exec(stderr)![0];
  expect(linesOf(readFileSync(join(folder, 'prices.csv'), 'utf8')).slice(1, 5)).toEqual(
    ['mug,4.5', 'bowl,6.6', 'jug,8.7', 'plate,10.8'].map((row) => expect.stringContaining(`Stoneware ${row},EUR,`)),
  );
  // The leave to fetch from loopback ends with the demo.
  expect(existsSync(join(place.home, 'config.json'))).toBe(false);

  await place.whelk(['undo', /whelk undo (\w+)/.exec(stderr)![1]!, '--yes']);
  expect(readdirSync(folder)).toEqual([]);
});
