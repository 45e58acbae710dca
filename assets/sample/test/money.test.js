import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatCents } from '../src/money.js';

test('cents are shown as dollars', () => {
  assert.equal(formatCents(850), '$8.50');
});
