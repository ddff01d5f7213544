// Numbers as people read them.

/** @import { FractionJson } from "../generated/knight/v1/knight_pb.js" */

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
  if (value > 0 && value < 1e-5) return value.toExponential(digits - 1);
  const rounded = Number((100 * value).toPrecision(digits));
  return rounded === 100 && value < 1 - 1e-12 ? "nearly 100%" : `${rounded}%`;
}

/**
 * A survival, which may be too small for a double.
 * @param {number} value
 * @param {number} log10
 * @returns {string}
 */
export function survival(value, log10) {
  return log10 < -300 && log10 > -Infinity ? `10^${decimal(log10, 8)}` : percent(value, 4);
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
