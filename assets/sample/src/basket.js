/** How many things are in the basket. */
export function itemCount(items) {
  let count = 0;
  for (const item of items) {
    count += item.quantity;
  }
  return count;
}

/** What the basket costs, in cents. */
export function totalPrice(items) {
  let total = 0;
  for (const item of items) {
    total += item.price;
  }
  return total;
}
