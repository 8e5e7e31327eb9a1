/** Small helpers for numbers. */

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** @param {number} value */
export function formatCount(value) {
  return WHOLE.format(value);
}

/** A length or an area, as `format_amount` in Python writes it. @param {number} value */
export function formatAmount(value) {
  if (value >= 1000 || value < 1e-12) return formatCount(value);
  return value.toFixed(Math.max(1, 2 - Math.floor(Math.log10(value))));
}

/** @param {number} value @param {number} [digits] */
export function formatShort(value, digits = 4) {
  return String(Number(value.toPrecision(digits)));
}

/** The largest of 1, 2 and 5 times a power of ten that fits. @param {number} limit */
export function roundBelow(limit) {
  const decade = 10 ** Math.floor(Math.log10(limit));
  return decade * ([5, 2].find((factor) => factor * decade <= limit) ?? 1);
}

/**
 * Read 1.5 or 1,5, and give NaN for anything else. A field of the type "number" would read 15.
 * Three digits after a comma may as well be thousands.
 * @param {string} typed
 */
export function parseNumber(typed) {
  const text = typed.trim();
  if (!text || /^-?[1-9]\d*,\d{3}$/.test(text)) return NaN;
  const number = Number(text.replace(",", ".").replace("−", "-"));
  return Number.isFinite(number) ? number : NaN;
}
