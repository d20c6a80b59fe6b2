/**
 * Make a table of prices
 *
 * Reads the name and price on each of many web pages, and writes them to a CSV file and an XLSX workbook.
 * Give the pages as addresses, as a file that lists them, or as an index page that links to them.
 *
 * @arg {string} [urls] The pages' addresses, with spaces or commas between them
 * @arg {string} [file] A text file, CSV file or workbook that lists the addresses
 * @arg {string} [index] A page that links to the pages, or several such
 * @arg {string} [links] Take only the links whose address contains this, such as /product/
 * @arg {string} [select] A CSS selector for the price, for pages that do not mark it up
 * @arg {string} [out=prices] The name of the two files
 * @arg {number} [wait=20] How many seconds a page may take
 * @calls 2000
 * @seconds 600
 */
export default async function () {
  const NAMED_IN_NOTE = 3;
  const ROWS_PER_WRITE = 200;
  const MAX_PAGES = 1900;
  const COLUMNS = ['name', 'price', 'currency', 'url'];
  const USUAL_PLACES = '[itemprop=price], .price, #price, .product-price';
  const SYMBOLS = { '€': 'EUR', '£': 'GBP', '₹': 'INR', US$: 'USD', R$: 'BRL', zł: 'PLN' };
  const CURRENCY =
    /US\$|R\$|zł|\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|kr)\b/u;
  const timeout = args.wait && args.wait * 1000;

  /** An address in running text ends before the punctuation that follows it. */
  function addressesIn(text) {
    return text
      .split(/[,;](?=https?:|www\.)/i)
      .flatMap((part) => part.match(/(?:https?:\/\/|(?<![\w@.])www\.)[^\s<>"]+/gi) ?? [])
      .map((url) => url.replace(/^www\./i, 'https://$&'))
      .map((url) => url.replace(url.includes('(') ? /[.,;]+$/ : /[.,;)]+$/, ''));
  }

  async function listedIn(file_path) {
    if (!/\.(csv|tsv|xlsx)$/i.test(file_path)) return addressesIn(await tools.Read({ file_path }));
    const { rows } = await tools.ReadTable({ file_path, header: 0, raw: true });
    return rows.flatMap(Object.values).flatMap((cell) => addressesIn(String(cell)));
  }

  async function linkedFrom(url) {
    const page = await tools.WebFetch({ url, timeout });
    if (page.status >= 400) throw new Error(`The index ${url} answered with HTTP ${page.status}.`);
    const isWanted = (link) => (args.links ? link.includes(args.links) : new URL(link).host === new URL(page.url).host);
    return page.links.filter((link) => isWanted(link) && link.split('#')[0] !== page.url);
  }

  /** The one amount in a text such as "1.299,00 €". A mark before exactly three digits groups thousands. */
  function amountIn(text) {
    const amounts = text.match(/\d{1,3}(?:[ \u00a0\u202f'’]\d{3})+(?:[.,]\d+)?|\d[\d.,]*\d|[.,]?\d+/g) ?? [];
    if (new Set(amounts).size !== 1) return undefined;
    const [, whole, cents] = /^(.*)[.,](\d\d?|\d{4,})$/.exec(amounts[0]) ?? /^(0)[.,](\d+)$/.exec(amounts[0]) ?? [];
    return Number(`${(whole ?? amounts[0]).replace(/\D/g, '')}.${cents ?? 0}`);
  }

  function priceFrom(value, currency, isMarkedUp = true) {
    const text = String([value].flat()[0] ?? '').trim();
    const price = isMarkedUp && /^\d+(\.\d+)?$/.test(text) ? Number(text) : amountIn(text);
    const sign = CURRENCY.exec(text)?.[0] ?? '';
    return price === undefined ? undefined : { price, currency: [currency].flat()[0] ?? SYMBOLS[sign] ?? sign };
  }

  /** The schema.org items of a page. Those inside lists are other products, and are left out. */
  function itemsOf(value) {
    if (Array.isArray(value)) return value.flatMap(itemsOf);
    if (!value || typeof value !== 'object') return [];
    const variants = itemsOf(value.hasVariant).map((variant) => ({ name: value.name, ...variant }));
    return [value, ...itemsOf(value['@graph']), ...itemsOf(value.mainEntity), ...variants];
  }

  function fromItems(page) {
    const items = itemsOf([page.jsonLd, page.microdata, page.json]);
    const resolved = (offer) => items.find((item) => offer['@id'] && item['@id'] === offer['@id']) ?? offer;
    const offers = items.flatMap((item) =>
      [...itemsOf(item.offers).map(resolved), item]
        .flatMap((offer) => [offer, ...itemsOf(offer.priceSpecification).filter((one) => !one.priceType)])
        .map((offer) => priceFrom(offer.price ?? offer.lowPrice, offer.priceCurrency ?? offer.currency))
        .filter(Boolean)
        .slice(0, 1)
        .map((offer) => ({ ...offer, name: [item.name].flat()[0] })),
    );
    const named = offers.filter(({ name }) => typeof name === 'string');
    // A category page marks up many products, and none of them is the page's own.
    if (new Set(named.map(({ name }) => name)).size <= 1) return named[0] ?? offers[0];
    const heading = `${page.title} ${headingOf(page)}`;
    return named.find(({ name }) => heading.includes(name)) ?? (items.some((item) => item.hasVariant) && named[0]);
  }

  const fromMeta = ({ meta }) =>
    priceFrom(
      meta['product:price:amount'] ?? meta['og:price:amount'] ?? meta.price,
      meta['product:price:currency'] ?? meta['og:price:currency'] ?? meta.priceCurrency,
    );

  /** Without an old price that is struck out, and with raised cents as decimals. */
  const asPayable = (text) => text.replace(/~~.*?~~/g, ' ').replace(/\^(?=\d\d(?!\d))/g, '.');

  /** The person's selector is taken at its first match. The usual places count only where they agree. */
  function fromMatches({ matches }) {
    const prices = matches.map((text) => priceFrom(asPayable(text), undefined, false)).filter(Boolean);
    return args.select || prices.every(({ price }) => price === prices[0].price) ? prices[0] : undefined;
  }

  const headingOf = ({ text }) => /^# (?:\[(.+?)\]\(.*|(.+))$/m.exec(text)?.slice(1).find(Boolean);

  async function rowFor(url) {
    const page = await tools.WebFetch({ url, select: args.select || USUAL_PLACES, timeout });
    if (page.status >= 300) throw new Error(`HTTP ${page.status}`);
    const marked = fromItems(page) || fromMeta(page);
    const found = args.select ? fromMatches(page) : marked || fromMatches(page);
    if (!found) {
      const seen = page.matches.slice(0, 3).map((text) => JSON.stringify(text.slice(0, 40)));
      throw new Error(page.note ?? (seen.length > 0 ? `no single price in ${seen.join(', ')}` : 'no price found'));
    }
    const name = marked?.name ?? headingOf(page) ?? page.meta['og:title'] ?? page.title;
    return { name, price: found.price, currency: found.currency || marked?.currency || '', url };
  }

  async function readAll(addresses) {
    const urls = [...Map.groupBy(addresses, (url) => url.split('#')[0]).values()].map(([first]) => first);
    if (urls.length > MAX_PAGES)
      throw new Error(`That is ${urls.length} pages, and one run reads ${MAX_PAGES} at most.`);
    let done = 0;
    return Promise.all(
      urls.map((url) =>
        rowFor(url)
          .catch((error) => ({
            url,
            reason: error.name === 'Declined' ? 'declined' : error.message.replace(`${url} `, ''),
          }))
          .finally(() => progress(++done, urls.length, 'Reading pages')),
      ),
    );
  }

  // The links go first: once a file has been read, following a link needs the person's leave.
  const linked = (await Promise.all(addressesIn(args.index ?? '').map(linkedFrom))).flat();
  const results = await readAll([...addressesIn(args.urls ?? ''), ...linked]);
  const listed = args.file ? await listedIn(args.file) : [];
  if (listed.length > 0)
    results.push(...(await readAll(listed.filter((url) => !results.some((one) => one.url === url)))));
  if (results.length === 0)
    throw new Error('No address was found. Give urls, file or index, with addresses from http on.');

  const rows = results.filter((result) => !result.reason);
  const failed = results.filter((result) => result.reason);
  const named = failed.slice(0, NAMED_IN_NOTE).map(({ url, reason }) => `${url} (${reason.replace(/\.$/, '')})`);
  if (failed.length > NAMED_IN_NOTE) named.push(`and ${failed.length - NAMED_IN_NOTE} more`);
  if (rows.length === 0) throw new Error(`No page gave a price, so no file was written: ${named.join(', ')}.`);

  const stem = (args.out ?? 'prices').replace(/\.(csv|xlsx)$/i, '');
  const files = [`${stem}.csv`, `${stem}.xlsx`];
  for (const file_path of files) {
    for (let at = 0; at < rows.length; at += ROWS_PER_WRITE) {
      await tools.WriteTable({
        file_path,
        columns: COLUMNS,
        rows: rows.slice(at, at + ROWS_PER_WRITE),
        append: at > 0,
      });
    }
  }
  const pages = `${results.length} ${results.length === 1 ? 'page' : 'pages'}`;
  const failures = failed.length > 0 ? ` ${failed.length} failed: ${named.join(', ')}.` : '';
  note(`Wrote the prices of ${rows.length} of ${pages} to ${files.join(' and ')}.${failures}`);
  return { prices: rows.length, files, failed };
}
