# `code` is a module as it should be, and `test` judges it. For each task, `before` maps parts of
# the code to what they were before the change, and `wrong` to a change that fails the test.
- name: stock
  code: |
    export const LOW_STOCK = 5;

    /** The products that must be ordered again. */
    export function needsReorder(products) {
      return products.filter((product) => product.count < LOW_STOCK);
    }

    export function withdraw(product, amount) {
      if (amount > product.count) {
        throw new Error('not enough stock');
      }
      return { ...product, count: product.count - amount };
    }

    /** What everything on the shelves is worth. */
    export function stockValue(products) {
      let value = 0;
      for (const product of products) {
        value += product.cost * product.count;
      }
      return value;
    }

    export function findProduct(products, code) {
      const found = products.find((product) => product.code === code);
      return found ?? null;
    }
  test: |
    const products = [{ code: 'a', cost: 2, count: 4 }, { code: 'b', cost: 3, count: 5 }];
    same(m.needsReorder(products), [products[0]]);
    same(m.withdraw(products[0], 4).count, 0);
    throws(() => m.withdraw(products[0], 5));
    same(m.stockValue(products), 23);
    same([m.findProduct(products, 'b'), m.findProduct(products, 'c')], [products[1], null]);
  tasks:
    - kind: fix
      request: Raise the low stock threshold from 3 to 5.
      before: { 'LOW_STOCK = 5': 'LOW_STOCK = 3' }
      wrong: { 'LOW_STOCK = 5': 'LOW_STOCK = 4' }
    - kind: feature
      request: withdraw must throw an Error when the amount is more than the product's count.
      before:
        "  if (amount > product.count) {\n    throw new Error('not enough stock');\n  }\n": ''
      wrong: { 'amount > product.count': 'amount < product.count' }
    - kind: fix
      request: The stock value only reflects the last product. It should add up all of them.
      before: { 'value += ': 'value = ' }
      wrong: { 'value += ': 'value *= ' }
    - kind: fix
      request: findProduct returns undefined for an unknown code. Return null instead.
      before: { 'found ?? null': 'found' }
      wrong: { 'return found ?? null': 'return null' }
- name: names
  code: |
    export function initials(name) {
      return name
        .split(' ')
        .map((part) => part[0].toUpperCase())
        .join('');
    }

    /** How a letter to this person begins. */
    export function greeting(person, word = 'Hello') {
      return `${word}, ${person.name}!`;
    }

    export function sortByAge(people) {
      return [...people].sort((a, b) => a.age - b.age);
    }

    export function fullName(person) {
      return `${person.first} ${person.last}`;
    }

    export function isAdult(person) {
      return person.age >= 18;
    }
  test: |
    same(m.initials('ann van dam'), 'AVD');
    same([m.greeting({ name: 'A' }), m.greeting({ name: 'A' }, 'Hi')], ['Hello, A!', 'Hi, A!']);
    const people = [{ age: 18 }, { age: 17 }];
    same(m.sortByAge(people), [{ age: 17 }, { age: 18 }]);
    same(people.map(m.isAdult), [true, false]);
    same(m.fullName({ first: 'A', last: 'B' }), 'A B');
  tasks:
    - kind: fix
      request: Initials should be in upper case.
      before: { '.toUpperCase()': '' }
      wrong: { '.toUpperCase()': '.toLowerCase()' }
    - kind: feature
      request: Give greeting a second parameter, word, that replaces "Hello" and defaults to it.
      before: { ", word = 'Hello'": '', '${word}': 'Hello' }
      wrong: { '${word}': 'Hello' }
    - kind: fix
      request: sortByAge changes the array that it is given. It should sort a copy.
      before: { '[...people]': 'people' }
      wrong: { '[...people]': 'people.reverse()' }
    - kind: feature
      request: Add a function isAdult(person) to src/names.js that says whether the person's age is 18 or more.
      before: { "\nexport function isAdult(person) {\n  return person.age >= 18;\n}\n": '' }
      wrong: { '>= 18': '<= 18' }
- name: timers
  code: |
    export function formatClock(seconds) {
      const minutes = Math.floor(seconds / 60);
      const rest = String(seconds % 60).padStart(2, '0');
      return `${minutes}:${rest}`;
    }

    /** The mean length of the laps. */
    export function averageLap(laps) {
      if (laps.length === 0) return 0;
      return laps.reduce((sum, lap) => sum + lap, 0) / laps.length;
    }

    export class Countdown {
      constructor(seconds) {
        this.start = seconds;
        this.left = seconds;
      }

      tick() {
        this.left = Math.max(0, this.left - 1);
      }

      reset() {
        this.left = this.start;
      }
    }
  test: |
    same([m.formatClock(65), m.formatClock(150)], ['1:05', '2:30']);
    same([m.averageLap([]), m.averageLap([2, 4])], [0, 3]);
    const countdown = new m.Countdown(2);
    same([1, 2, 3].map(() => (countdown.tick(), countdown.left)), [1, 0, 0]);
    countdown.reset();
    same(countdown.left, 2);
  tasks:
    - kind: fix
      request: formatClock(65) gives "1:5". The seconds should always have two digits.
      before: { "String(seconds % 60).padStart(2, '0')": 'seconds % 60' }
      wrong: { 'padStart': 'padEnd' }
    - kind: fix
      request: averageLap gives NaN when there are no laps. It should give 0.
      before: { "  if (laps.length === 0) return 0;\n": '' }
      wrong: { 'length === 0': 'length !== 0' }
    - kind: fix
      request: A countdown goes negative when it ticks at zero. It should stay at 0.
      before: { 'this.left = Math.max(0, this.left - 1)': 'this.left -= 1' }
      wrong: { 'Math.max': 'Math.min' }
    - kind: feature
      request: Add a reset method to Countdown that sets the time left back to the start.
      before: { "\n  reset() {\n    this.left = this.start;\n  }\n": '' }
      wrong: { 'this.left = this.start': 'this.start = this.left' }
