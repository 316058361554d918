/** What a club's routes give to its managers. */

/** @import {Options} from "../../core/types.js" */

/** @typedef {{player: string, name: string}} Named */
/** @typedef {"owner" | "manager" | "member" | "applicant" | "blocked"} Role */
/** @typedef {Named & {role: Role, suspended: boolean, note: string, remark: string, since: number}} Member */

/**
 * @typedef {object} Preset
 * @property {string} id
 * @property {string} name
 * @property {string} game
 * @property {Options} options
 * @property {number | null} hands
 * @property {boolean} hints
 * @property {boolean} spectators
 * @property {number | null} auto_play_s
 * @property {number} price
 */

/**
 * @typedef {object} Club
 * @property {string} id
 * @property {string} name
 * @property {string} notice
 * @property {number} members
 * @property {boolean} suspended
 * @property {boolean} distinct_networks
 * @property {Preset[]} presets
 * @property {{preset: string, started: boolean}[]} tables
 * @property {Role} role
 * @property {number} cards
 * @property {number} held
 * @property {number} low_cards
 * @property {boolean} low
 * @property {number} applications
 */

export {};
