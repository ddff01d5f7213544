// Numbers and lists as people read them.

/** @import { FractionJson } from "../generated/knight/v1/knight_pb.js" */

/** A little below this power of ten, a double loses its digits and then becomes 0. */
export const LEAST_LOG10 = -300;

/**
 * @param {string | number | bigint} whole
 * @returns {string}
 */
export function integer(whole) {
  const digits = String(whole);
  return digits.length > 21 ? `about ${digits[0]}.${digits.slice(1, 3)}e${digits.length - 1}` : BigInt(whole).toLocaleString("en");
}

/**
 * @param {string | number | bigint} whole
 * @param {string} noun
 * @returns {string}
 */
export function count(whole, noun) {
  return `${integer(whole)} ${noun}${String(whole) === "1" ? "" : "s"}`;
}

/**
 * @param {string | undefined} moves
 * @param {string} [cost]
 * @returns {string} The length of a route.
 */
export function length(moves = "0", cost) {
  return count(moves, "move") + (cost === undefined ? "" : ` at a cost of ${integer(cost)}`);
}

/**
 * @param {number} value
 * @param {number} digits
 * @returns {string}
 */
export function decimal(value, digits) {
  return value.toLocaleString("en", { maximumSignificantDigits: digits });
}

/**
 * @param {number} value From 0 to 1.
 * @param {number} digits
 * @returns {string}
 */
export function percent(value, digits) {
  if (value > 0 && value < 1e-6) return `${(100 * value).toExponential(digits - 1).replace(/\.?0*e/, "e")}%`;
  const rounded = Number((100 * value).toPrecision(digits));
  return rounded === 100 && value < 1 - 1e-12 ? "nearly 100%" : `${rounded}%`;
}

/**
 * A chance that may be too small for a double.
 * @param {number} value
 * @param {number} log10
 * @param {number} digits
 * @returns {string}
 */
export function chance(value, log10, digits) {
  if (log10 > LEAST_LOG10 || log10 === -Infinity) return percent(value, digits);
  // The logarithm has nine good digits, and the exponent uses up some of them.
  const good = Math.min(digits, Math.floor(8 - Math.log10(-log10)));
  if (good < 1) return `10^${decimal(log10 + 2, Math.min(digits + 4, 8))}%`;
  const [mantissa, carry] = (10 ** (log10 - Math.floor(log10))).toExponential(good - 1).split("e");
  return `${Number(mantissa)}e${Math.floor(log10) + 2 + Number(carry)}%`;
}

/**
 * @param {string[]} words
 * @param {"and" | "or"} joint
 * @returns {string} Such as "A, B and C".
 */
export function listed(words, joint) {
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} ${joint} ${words.at(-1)}` : words.join("");
}

/**
 * @param {string} text
 * @returns {string}
 */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * @param {FractionJson | undefined} exact
 * @param {number} digits
 * @returns {string} Empty if there is none, or if a part has more digits.
 */
export function fraction({ numerator = "", denominator = "" } = {}, digits) {
  if (!numerator || Math.max(numerator.length, denominator.length) > digits) return "";
  return denominator === "1" ? numerator : `${numerator}/${denominator}`;
}

/**
 * @param {string} numerator
 * @param {string} denominator
 * @returns {FractionJson} In lowest terms.
 */
export function reduced(numerator, denominator) {
  let [divisor, rest] = [BigInt(denominator), BigInt(numerator)];
  while (rest > 0n) [divisor, rest] = [rest, divisor % rest];
  return { numerator: String(BigInt(numerator) / divisor), denominator: String(BigInt(denominator) / divisor) };
}
