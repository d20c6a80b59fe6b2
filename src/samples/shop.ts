import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

const MATERIALS = ['Stoneware', 'Enamel', 'Copper', 'Olive wood', 'Glass'];
const GOODS = ['mug', 'bowl', 'jug', 'plate', 'ladle', 'café pot', 'tray', 'butter dish'];
/** The index still links to this one. */
const DISCONTINUED = 23;

interface Product {
  name: string;
  price: string;
}

export interface Shop {
  host: string;
  /** The page that links to every product. */
  index: string;
  close(): Promise<void>;
}

const PRODUCTS: readonly Product[] = MATERIALS.flatMap((material, row) =>
  GOODS.map((good, column) => ({
    name: `${material} ${good}`,
    price: (4.5 + row * 3.25 + column * 2.1).toFixed(2),
  })),
);

const page = (title: string, head: string, body: string): string =>
  `<!doctype html><html lang="en"><head><title>${title}</title>${head}</head><body>${body}</body></html>`;

/** Each of the ways in which shops state a price. */
function productPage({ name, price }: Product, number: number): string {
  const heading = `<h1>${name}</h1>`;
  switch (number % 4) {
    case 0: {
      const item = { '@type': 'Product', name, offers: { '@type': 'Offer', price, priceCurrency: 'EUR' } };
      return page(
        name,
        `<script type="application/ld+json">${JSON.stringify(item)}</script>`,
        `${heading}<p>€${price}`,
      );
    }
    case 1:
      return page(
        name,
        '',
        `<main itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">${name}</h1>` +
          '<p itemprop="offers" itemscope itemtype="https://schema.org/Offer">' +
          `<meta itemprop="priceCurrency" content="EUR">€<span itemprop="price">${price}</span></p></main>`,
      );
    case 2:
      return page(
        name,
        `<meta property="product:price:amount" content="${price}"><meta property="product:price:currency" content="EUR">`,
        `${heading}<p>€${price}`,
      );
    default:
      return page(name, '', `${heading}<p class="price">${price.replace('.', ',')}&nbsp;€</p>`);
  }
}

function pageAt(path: string): string | undefined {
  if (path === '/') {
    const links = PRODUCTS.map(({ name }, at) => `<li><a href="/product/${at + 1}">${name}</a>`);
    return page('The sample shop', '', `<h1>The sample shop</h1><ul>${links.join('')}</ul>`);
  }
  const number = Number(/^\/product\/(\d+)$/.exec(path)?.[1]);
  const product = number === DISCONTINUED ? undefined : PRODUCTS[number - 1];
  return product && productPage(product, number);
}

/** A shop of 40 made-up products on loopback, for `whelk demo prices`. */
export async function serveShop(): Promise<Shop> {
  const server = createServer((request, response) => {
    const html = pageAt(request.url ?? '');
    response.writeHead(html ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' });
    response.end(html ?? page('Not found', '', '<h1>Not found</h1>'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    host,
    index: `http://${host}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
