import assert from 'node:assert/strict';
import { test } from 'node:test';
import { itemCount, totalPrice } from '../src/basket.js';

test('an empty basket costs nothing', () => {
  assert.equal(totalPrice([]), 0);
});

test('the count adds up the quantities', () => {
  assert.equal(itemCount([{ price: 250, quantity: 3 }]), 3);
});

test('each item costs its price times its quantity', () => {
  const items = [
    { price: 250, quantity: 3 },
    { price: 100, quantity: 1 },
  ];
  assert.equal(totalPrice(items), 850);
});
