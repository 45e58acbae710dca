# The format is that of assets/trial/javascript.yaml. `lines` asks for a longer file: see tasks.ts.
- name: paging
  code: |
    export const MAX_PAGE_SIZE = 200;

    export interface Page<T> {
      items: T[];
      hasMore: boolean;
    }

    /** Pages are numbered from 1. */
    export function pageOf<T>(items: T[], page: number, size: number): Page<T> {
      const start = (page - 1) * size;
      return { items: items.slice(start, start + size), hasMore: start + size < items.length };
    }

    export function pageCount(total: number, size: number): number {
      return Math.ceil(total / size);
    }

    export function clampSize(size: number): number {
      return Math.min(Math.max(size, 1), MAX_PAGE_SIZE);
    }

    export function lastPage<T>(items: T[], size: number): Page<T> {
      return pageOf(items, pageCount(items.length, size), size);
    }
  test: |
    same(m.pageOf([1, 2, 3], 1, 2), { items: [1, 2], hasMore: true });
    same(m.lastPage([1, 2, 3], 2), { items: [3], hasMore: false });
    same([m.pageCount(4, 2), m.pageCount(5, 2), m.clampSize(999), m.clampSize(0)], [2, 3, 200, 1]);
  tasks:
    - kind: fix
      request: Asking pageOf for page 1 skips the first items. Pages are numbered from 1, not 0.
      before: { '(page - 1) * size': 'page * size' }
    - kind: fix
      request: The page count is one too low when the last page is not full.
      before: { Math.ceil: Math.floor }
      lines: 130
    - kind: feature
      request: Clients need bigger pages. Change the maximum page size to 200.
      before: { '= 200': '= 50' }
      lines: 900
    - kind: rename
      request: Rename numPages to pageCount.
      before: { pageCount: numPages }
- name: text
  code: |
    export function slugify(title: string): string {
      return title.trim().toLowerCase().replace(/\s+/g, '-');
    }

    /** Shortens a text for a list. */
    export function truncate(text: string, length: number): string {
      if (text.length <= length) return text;
      return text.slice(0, length) + '...';
    }

    export function pluralise(count: number, noun: string): string {
      return count === 1 ? `${count} ${noun}` : `${count} ${noun}s`;
    }

    export function countWords(text: string): number {
      return text.split(/\s+/).filter(Boolean).length;
    }

    export function isBlank(text: string): boolean {
      return text.trim() === '';
    }
  test: |
    same(m.slugify('One Two Three'), 'one-two-three');
    same([m.truncate('abc', 3), m.truncate('abcdef', 3)], ['abc', 'abc...']);
    same([0, 1, 2].map((count) => m.pluralise(count, 'cat')), ['0 cats', '1 cat', '2 cats']);
    same([m.countWords(' a  b'), m.isBlank(' \t'), m.isBlank(''), m.isBlank('a')], [2, true, true, false]);
  tasks:
    - kind: fix
      request: slugify only replaces the first space in a title. Every space should become a dash.
      before: { "replace(/\\s+/g, '-')": "replace(' ', '-')" }
    - kind: fix
      request: In src/text.ts, truncate appends dots even to text that already fits. Such text should come back unchanged.
      before: { "  if (text.length <= length) return text;\n": '' }
      lines: 100
    - kind: fix
      request: We show "1 files". pluralise should leave off the s when the count is exactly 1.
      before: { 'count === 1 ? `${count} ${noun}` : ': '' }
      lines: 2000
    - kind: feature
      request: Add an isBlank function to src/text.ts that tells whether a string is empty or only whitespace.
      before:
        "\nexport function isBlank(text: string): boolean {\n  return text.trim() === '';\n}\n": ''
- name: cache
  code: |
    interface Entry {
      value: string;
      expiresAt: number;
    }

    /** Keeps values for a while. Times are in milliseconds. */
    export class ExpiringCache {
      private readonly entries = new Map<string, Entry>();

      constructor(private readonly lifetime: number) {}

      put(key: string, value: string, now: number): void {
        this.entries.set(key, { value, expiresAt: now + this.lifetime });
      }

      lookup(key: string, now: number): string | undefined {
        const entry = this.entries.get(key);
        if (!entry) return undefined;
        if (now > entry.expiresAt) return undefined;
        return entry.value;
      }

      evict(key: string): boolean {
        return this.entries.delete(key);
      }

      clear(): void {
        this.entries.clear();
      }
    }
  test: |
    const cache = new m.ExpiringCache(10);
    for (const key of 'abc') cache.put(key, key, 100);
    same([cache.lookup('a', 105), cache.lookup('a', 111)], ['a', undefined]);
    same([cache.evict('b'), cache.evict('b')], [true, false]);
    cache.clear();
    same(cache.lookup('c', 105), undefined);
  tasks:
    - kind: fix
      request: ExpiringCache.lookup still returns entries after they have expired. It should return undefined for those.
      before: { "    if (now > entry.expiresAt) return undefined;\n": '' }
      lines: 170
    - kind: feature
      request: ExpiringCache needs a clear() method that removes all entries.
      before: { "\n  clear(): void {\n    this.entries.clear();\n  }\n": '' }
    - kind: feature
      request: Make evict return a boolean that says whether the key was in the cache.
      before:
        { 'string): boolean': 'string): void', 'return this.entries.delete': 'this.entries.delete' }
    - kind: rename
      request: The class name TtlMap is cryptic. Please rename TtlMap to ExpiringCache.
      before: { ExpiringCache: TtlMap }
      lines: 700
- name: orders
  code: |
    export interface Order {
      customer: string;
      total: number;
      status: 'open' | 'paid' | 'cancelled';
    }

    export function revenue(orders: Order[]): number {
      let sum = 0;
      for (const order of orders) {
        if (order.status === 'cancelled') continue;
        sum += order.total;
      }
      return sum;
    }

    export function largestFirst(orders: Order[]): Order[] {
      return [...orders].sort((a, b) => b.total - a.total);
    }

    export function customersOf(orders: Order[]): string[] {
      return [...new Set(orders.map((order) => order.customer))];
    }

    export function shippingCost(order: Order): number {
      if (order.total >= 50) return 0;
      return 5;
    }
  test: |
    const order = (customer, total, status) => ({ customer, total, status });
    const orders = [order('a', 49, 'open'), order('b', 70, 'cancelled'), order('a', 50, 'paid')];
    same(m.revenue(orders), 99);
    same(m.largestFirst(orders).map(({ total }) => total), [70, 50, 49]);
    same(m.customersOf(orders), ['a', 'b']);
    same(orders.map(m.shippingCost), [5, 0, 0]);
  tasks:
    - kind: fix
      request: Cancelled orders must not count towards revenue.
      before: { "    if (order.status === 'cancelled') continue;\n": '' }
    - kind: fix
      request: largestFirst sorts in the wrong direction.
      before: { 'b.total - a.total': 'a.total - b.total' }
    - kind: fix
      request: customersOf lists a customer once per order. Remove the duplicates.
      before:
        '[...new Set(orders.map((order) => order.customer))]': 'orders.map((order) => order.customer)'
      lines: 250
    - kind: feature
      request: Make shipping free for orders with a total of 50 or more.
      before: { "  if (order.total >= 50) return 0;\n": '' }
