/** The player's socket, for screens that are not a room. */

/** @import {Socket} from "./socket.js" */

/** @type {Set<(frame: any, socket: Socket) => void>} */
const listeners = new Set();

/**
 * Hear every frame, until the returned function is called. What a socket follows ends with its connection, so ask
 * again after each `welcome`.
 * @param {(frame: any, socket: Socket) => void} listener
 */
export function hearFrames(listener) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** @param {any} frame @param {Socket} socket */
export function passOn(frame, socket) {
  for (const listener of [...listeners]) listener(frame, socket);
}
