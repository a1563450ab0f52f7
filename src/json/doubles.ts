import { Byte } from "./bytes.js";

/** Python's spelling of a double: plain from 1e-4 up to 1e16, otherwise with an exponent of two digits or more. */
export function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const size = Math.abs(value);
  if (size >= 1e-4 && size < 1e16) return Number.isInteger(value) ? `${value}.0` : String(value);
  const text = value.toExponential();
  const digits = text.indexOf("e") + 2;
  return text.length - digits === 1 ? `${text.slice(0, digits)}0${text.slice(digits)}` : text;
}

const POWERS_OF_TEN: Float64Array = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
const bits: DataView = new DataView(new ArrayBuffer(8));
const MARGIN = 1e-6;
const SPLITTER = 134217729; // 2^27 + 1

/**
 * Whether the plain decimal in `start..end`, with its dot at `dot`, is certainly what `formatDouble` would write.
 * False means "not known". Asking this costs a tenth of parsing and formatting the number.
 */
export function isShortestDecimal(bytes: Uint8Array, start: number, dot: number, end: number): boolean {
  const decimals = end - dot - 1;
  if (bytes[end - 1] === Byte.Zero) return decimals === 1 && dot - start <= 15;
  let first = start;
  if (bytes[start] === Byte.Zero) {
    first = dot + 1;
    while (bytes[first] === Byte.Zero) first++;
    if (first - dot > 4) return false;
  }
  const digits = end - first - (first < dot ? 1 : 0);
  // Every decimal of up to 15 digits survives a round trip through a double.
  if (digits <= 15) return true;
  if (digits > 17) return false;
  let high = 0;
  let low = 0;
  for (let at = first, left = digits; at < end; at++) {
    if (at === dot) continue;
    if (left-- > 8) high = high * 10 + (bytes[at]! - Byte.Zero);
    else low = low * 10 + (bytes[at]! - Byte.Zero);
  }
  return isNearestAndShortest(high * 1e8, low, POWERS_OF_TEN[decimals]!);
}

/**
 * For D = high + low and the double d nearest to D / scale, in units of D's last digit: D must read back as d,
 * be the integer nearest to d * scale, and have no multiple of ten that also reads back as d.
 */
function isNearestAndShortest(high: number, low: number, scale: number): boolean {
  const estimate = (high + low) / scale;
  const double = estimate - residual(estimate, scale, high, low) / scale;
  const off = residual(double, scale, high, low);
  bits.setFloat64(0, double);
  const upper = bits.getInt32(0);
  // At a power of two the gap below is half the gap above.
  if ((upper & 0xfffff) === 0 && bits.getInt32(4) === 0) return false;
  bits.setInt32(0, (upper & 0x7ff00000) - (53 << 20));
  bits.setInt32(4, 0);
  const halfGap = bits.getFloat64(0) * scale;
  const aboveTen = (low % 10) + off;
  return Math.abs(off) < Math.min(halfGap, 0.5) - MARGIN && Math.min(aboveTen, 10 - aboveTen) > halfGap + MARGIN;
}

/** a * b - (high + low), with the product's rounding error recovered by Dekker's splitting. */
function residual(a: number, b: number, high: number, low: number): number {
  const product = a * b;
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  const error = aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
  return product - high - low + error;
}
