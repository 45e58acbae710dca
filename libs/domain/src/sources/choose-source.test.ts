import { create } from '@bufbuild/protobuf';
import { SourceSchema } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { chooseSource } from './index.js';

const sources = [
  { name: 'shop-web', repo: '/home/dana/code/storefront' },
  { name: 'shop-core', repo: 'https://example.com/acme/shop-core.git', primary: true },
  { name: 'ShopAPI', repo: 'git@example.com:acme/orders.git' },
].map((source) => create(SourceSchema, source));

const choose = (draft: object, among = sources) =>
  chooseSource({ source: '', title: '', labels: [], ...draft }, among).name;

test.each([
  [{ source: 'shopapi', title: 'Fix the web' }, 'ShopAPI'],
  [{ title: 'Fix the WEB header' }, 'shop-web'],
  [{ title: 'Storefront is slow' }, 'shop-web'],
  [{ title: 'Shop: list orders' }, 'ShopAPI'],
  [{ labels: ['area:api'] }, 'ShopAPI'],
  [{ title: 'Add a webhook for rapid checkout' }, 'shop-core'],
  [{ title: 'Call the api from the web' }, 'shop-core'],
  [{ title: 'Dana wants the home page code tidied' }, 'shop-core'],
])('%j goes to %s', (draft, name) => {
  expect(choose(draft)).toBe(name);
});

test('with no primary source, the first takes the rest', () => {
  expect(choose({}, [sources[2]!, sources[0]!])).toBe('ShopAPI');
});

test('an unknown source is refused with the names', () => {
  expect(() => choose({ source: 'shop' })).toThrow(
    'unknown source "shop"; the sources are shop-web, shop-core, ShopAPI',
  );
});
