/** Cents as a shopper reads them. */
export function formatCents(cents) {
  return `$${(cents / 100).toFixed(2)}`;
}
