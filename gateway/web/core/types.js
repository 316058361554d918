/** The shapes of docs/protocol.md. */

/** @import {Text} from "./i18n.js" */

/** @typedef {boolean | number | string} OptionValue */
/** @typedef {Record<string, OptionValue>} Options */
/** @typedef {{do: string, cards?: string[], groups?: string[][], value?: string | number, choose?: number}} Move */
/** @typedef {{e: string, seat?: number, say?: string} & Record<string, any>} GameEvent */
/** @typedef {{player?: string, name: string, bot: boolean, online?: boolean, ready?: boolean, score?: number, auto?: boolean, level?: "strong"}} Seat */
/** @typedef {{move: Move, label: Text, does: Text}} Explained */
/** @typedef {{id: number, by: number, answers: (boolean | null)[], deadlines: (number | null)[]}} Vote */
/** @typedef {{until: number, names: (string | null)[]}} KeptSeats */
/** @typedef {{match: string, room: string | null, by: string, until: number}} RematchFrame */
/** @typedef {{commitment: string, seed: string, entropy: (string | null)[]}} Revealed */
/** @typedef {{dealer: number, hands: string[][], wall: string[], cut?: string[]}} Deal */
/** @typedef {Revealed & {number: number, deal: Deal, result: {scores: number[]}, auto?: number[]}} HandRecord */

/**
 * @typedef {object} Option
 * @property {string} key
 * @property {Text} label
 * @property {{value: OptionValue, label: Text}[]} choices
 * @property {OptionValue} default
 * @property {Options} shown_if
 */

/**
 * @typedef {object} Game
 * @property {string} id
 * @property {string} name
 * @property {Text} names
 * @property {Text} tagline
 * @property {number[]} seats
 * @property {boolean} plays_pot
 * @property {boolean} search it has strong bots and reviews
 * @property {Option[]} options
 */
/** @typedef {Game & {words: Record<string, Text>, calls: Record<string, Text>, beats?: Record<string, number>}} GameInFull */

/**
 * @typedef {object} State
 * @property {string} room
 * @property {string} match
 * @property {string} game
 * @property {Options} options
 * @property {"owner" | "split"} pay
 * @property {number} price
 * @property {boolean} hints
 * @property {number | null} [host] the host's seat
 * @property {boolean} [for_others]
 * @property {string} [club]
 * @property {boolean} [practice]
 * @property {boolean} [spectators]
 * @property {number} [auto_play_s]
 * @property {number} [auto_at]
 * @property {KeptSeats} [kept]
 * @property {"waiting" | "playing" | "between" | "closed"} phase
 * @property {number} hand
 * @property {number | null} hands
 * @property {(Seat | null)[]} seats
 * @property {number} you on a spectator's screen, -1
 * @property {number} seq
 * @property {{commitment: string, entropy: (string | null)[]}} deal
 * @property {Revealed & {hand: number}} [revealed]
 * @property {any} view
 * @property {Move[]} legal
 * @property {number | null} ask
 * @property {number} [deadline]
 * @property {GameEvent[]} events
 * @property {Vote | null} vote
 * @property {{table: number, you: number | null}} [stall]
 * @property {string} [reason]
 * @property {number[]} [paid]
 */

/**
 * @typedef {object} Invitation
 * @property {string} code
 * @property {string} game
 * @property {Options} options
 * @property {"owner" | "split"} pay
 * @property {number} share
 * @property {(Seat | null)[]} seats
 * @property {KeptSeats | null} kept
 * @property {boolean} started
 * @property {boolean} spectators
 * @property {boolean} for_others
 * @property {string | null} host
 * @property {{id: string, name: string} | null} club
 */

/**
 * @typedef {object} Match
 * @property {string} id
 * @property {string} room
 * @property {string} game
 * @property {Options} options
 * @property {(Seat | null)[]} seats
 * @property {number | null} [you]
 * @property {string | null} [club]
 * @property {boolean} practice
 * @property {number[]} totals
 * @property {number} hands_played
 * @property {number} created_at
 * @property {number | null} closed_at
 * @property {string | null} reason
 * @property {HandRecord[]} hands
 * @property {(Revealed & {hand: number}) | null} voided
 * @property {number} stake
 * @property {{room: string | null, pay: "owner" | "split", price: number} | null} [rematch]
 */

/**
 * @typedef {object} Nearby
 * @property {({lat: number, lon: number} | null)[]} positions
 * @property {{seats: number[], meters: number | null, close: boolean, same_network: boolean}[]} pairs
 */

export {};
