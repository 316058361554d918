/** The shapes of clubs in docs/protocol.md. */

/** @import {Options} from "../core/types.js" */

/** @typedef {{player: string, name: string}} Named */
/** @typedef {{id: string, name: string, role: string, members: number, tables?: number, applications?: number, low?: boolean}} MyClub */
/** @typedef {{id: string, name: string, owner: string, members: number, games: string[]}} ClubInvitation */
/** @typedef {{club: string, club_name: string, room: string, game: string, preset: string, by: string}} Call */

/**
 * @typedef {object} Preset
 * @property {string} id
 * @property {string} name
 * @property {string} game
 * @property {Options} options
 * @property {number} seats
 * @property {number | null} hands
 * @property {boolean} hints
 * @property {boolean} spectators
 * @property {number | null} auto_play_s
 * @property {number} price
 */

/**
 * @typedef {object} ClubTable
 * @property {string} match
 * @property {string} code
 * @property {string} preset
 * @property {string} game
 * @property {(Named | null)[]} seats
 * @property {(Named | null)[] | null} kept
 * @property {boolean} started
 * @property {number} hand
 * @property {number | null} hands
 * @property {boolean} spectators
 * @property {number} created_at
 */

/**
 * @typedef {object} Club
 * @property {string} id
 * @property {string} name
 * @property {string} notice
 * @property {Named} owner
 * @property {number} members
 * @property {boolean} suspended
 * @property {boolean} distinct_networks
 * @property {Preset[]} presets
 * @property {string} role
 * @property {boolean} you_suspended
 * @property {number} [cards]
 * @property {number} [held]
 * @property {boolean} [low]
 * @property {number} [applications]
 */

export {};
