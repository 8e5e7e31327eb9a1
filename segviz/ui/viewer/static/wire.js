/** Reading what wire.py packs. */

import { host } from "./host.js";

/** @type {Record<string, any>} */
const ARRAYS = {
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** @param {Uint8Array | ArrayBuffer} bytes */
export function decodeJson(bytes) {
  return JSON.parse(new TextDecoder().decode(bytes));
}

/**
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<any>} the payload's facts and arrays, as one object
 */
export async function fetchPayload(url, signal, piece = 0) {
  const buffer = await host.fetchBytes(url, piece, signal);
  const start = 4 + new DataView(buffer).getUint32(0, true);
  const { facts, arrays } = decodeJson(buffer.slice(4, start));
  for (const [name, { type, offset, length }] of Object.entries(arrays)) {
    facts[name] = new ARRAYS[type](buffer, start + offset, length);
  }
  return facts;
}
