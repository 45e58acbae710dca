// Node 20 has no Float16Array.

const MIN_EXPONENT = -14;
const INFINITY = 0x7c00;

export function fromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  return (
    sign * (exponent === 0 ? fraction * 2 ** MIN_EXPONENT : (1 + fraction) * 2 ** (exponent - 15))
  );
}

const scratch = new DataView(new ArrayBuffer(4));
const STEPS = Float64Array.from({ length: 31 }, (_, index) => 2 ** (10 - MIN_EXPONENT - index));

/** The bits of the nearest half-precision number. */
export function toHalf(value: number): number {
  scratch.setFloat32(0, value);
  const bits = scratch.getUint32(0);
  const range = Math.max(0, ((bits >>> 23) & 0xff) - 127 - MIN_EXPONENT);
  // Rounding up carries into the exponent by itself.
  const magnitude = range * 1024 + Math.round(Math.abs(value) * (STEPS[range] ?? Infinity));
  return ((bits >>> 16) & 0x8000) | Math.min(magnitude, INFINITY);
}
