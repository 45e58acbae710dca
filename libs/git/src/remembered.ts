/** Shares one result among all callers, but forgets a failure. */
export function remembered<T>(
  results: Map<string, Promise<T>>,
  key: string,
  make: () => Promise<T>,
): Promise<T> {
  let result = results.get(key);
  if (!result) {
    result = make();
    results.set(key, result);
    result.catch(() => results.delete(key));
  }
  return result;
}
