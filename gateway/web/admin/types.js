/** The shapes of the operators' API. /api/v1/openapi.json describes them in full. */

/** @import {Text} from "../core/i18n.js" */
/** @import {Options, Seat, Vote} from "../core/types.js" */

/** @typedef {"ok" | "notice" | "warning" | "critical"} Level */
/** @typedef {{name: string, read_only: boolean, manages_tokens: boolean}} Operator */
/** @typedef {{level: Level, code: string, text: Text, rooms: number | null, players: number | null, shards: number[]}} Problem */
/** @typedef {{id: number, node: string | null, actor: string | null, pid: number | null, epoch: number, rooms: number, load: number, state: string, giving_to?: number | null}} Shard */
/** @typedef {{up: boolean, age_s: number | null, pid: number | null}} Process */
/** @typedef {{columns: string[], step_s: number, points: (number | null)[][]}} History */
/** @typedef {{id: number, at: number, kind: string, amount: number, reason?: string | null, room?: string | null, match?: string | null, club?: ClubName | null, by?: Named | null}} Entry */
/** @typedef {{player: string, name: string}} Named */
/** @typedef {{id: string, name: string}} ClubName */
/** @typedef {{role: string, suspended: boolean, since: number}} Place somebody's, in a club */
/** @typedef {{id: number, at: number, operator: string, action: string, target: string | null, player_name: string | null, club_name: string | null, detail: Record<string, any>}} LogEntry */

/**
 * @typedef {object} ClusterNode
 * @property {string} id
 * @property {string} address
 * @property {number} cores
 * @property {number} actor_limit
 * @property {number} rooms
 * @property {number} load
 * @property {boolean} draining
 * @property {boolean} silent
 * @property {boolean} empty
 * @property {boolean} [parked]
 * @property {boolean} [removable]
 * @property {boolean} [stranded]
 */

/**
 * @typedef {object} ClusterEvent
 * @property {number} id
 * @property {number} at
 * @property {string} kind
 * @property {string} cause
 * @property {number | null} shard
 * @property {string | null} from_node
 * @property {string | null} to_node
 * @property {number | null} rooms
 * @property {number | null} duration_s
 */

/**
 * @typedef {object} Status
 * @property {number} now
 * @property {string} gateway
 * @property {{level: Level, problems: Problem[]}} health
 * @property {{up: boolean}} nats
 * @property {{kind: string, up: boolean | null, answered_in_s: number | null}} store
 * @property {Record<string, number | null>} figures
 * @property {Record<string, Record<string, number>>} phases
 * @property {number} room_capacity
 * @property {boolean} map_is_stale
 * @property {ClusterNode[]} nodes
 * @property {Shard[]} shards
 * @property {{id: string, node: string}[]} warm
 * @property {(Process & {id: string, sockets: number, draining: boolean})[]} gateways
 * @property {(Process & {name: string, node?: string | null, standbys?: number})[]} supervisors
 * @property {ClusterEvent[]} latest_events
 * @property {History} history
 */

/**
 * @typedef {object} Room
 * @property {string} id
 * @property {string} code
 * @property {string} game
 * @property {boolean} started
 * @property {string} state
 * @property {number | null} hands
 * @property {number} hands_played
 * @property {(Seat | null)[]} seats
 * @property {number[]} totals
 * @property {Vote | null} vote
 * @property {string | null} flag
 * @property {number | null} shard
 * @property {number} created_at
 * @property {number | null} closed_at
 * @property {string | null} reason
 * @property {boolean | null} charged
 * @property {Named | null} host
 * @property {boolean} for_others
 * @property {ClubName | null} club
 * @property {string | null} payer
 * @property {boolean} spectators
 * @property {number | null} auto_play_s
 */
/** @typedef {{phase: string, hand: number, seats: (Seat | null)[], set_aside: boolean}} LiveRoom */
/** @typedef {Room & {options: Options, pay: string, price: number, history_pruned: boolean, live: LiveRoom | null, ledger: (Omit<Entry, "club"> & Named & {club: string | null})[]}} RoomInFull */

/**
 * @typedef {object} Player
 * @property {string} id
 * @property {string} name
 * @property {string | null} external_id
 * @property {number} cards
 * @property {number} held
 * @property {boolean} banned
 * @property {boolean} name_locked
 * @property {number | null} muted_until it may be past
 * @property {number | null} erased_at
 * @property {boolean} online
 * @property {number} created_at
 * @property {number | null} connected_at
 * @property {string | null} room
 * @property {string | null} match
 * @property {number} [tokens]
 * @property {Record<string, string>} [wechat] each openid under its app's id, and the `unionid`
 * @property {(ClubName & Place)[]} [clubs]
 */

/**
 * @typedef {object} Club
 * @property {string} id
 * @property {string} name
 * @property {string} notice
 * @property {Named} owner
 * @property {number} members
 * @property {number} tables
 * @property {number} cards
 * @property {number} held
 * @property {boolean} suspended
 * @property {number} created_at
 * @property {number | null} closed_at
 */

/** @typedef {{from: number | null, until: number | null}} Period */
/** @typedef {{time_zone: string, maintenance: boolean, wechat: {inside: boolean, outside: boolean}, map: boolean, phrases: Record<string, Text>}} SiteInfo */

/**
 * @typedef {object} Settings the rest are read by their paths
 * @property {Record<string, {open: boolean, cards_per_seat: number}>} games
 * @property {Period | null} free_period
 * @property {(Period & {text: string})[]} notices
 * @property {boolean} maintenance
 * @property {string | null} logo
 * @property {object} defaults
 * @property {string[]} changed
 */

/** @typedef {{at: number, player: string, text?: string, phrase?: string, emoji?: string, voice?: boolean}} ChatLine */

/**
 * @typedef {object} Report
 * @property {number} id
 * @property {number} at
 * @property {string} kind
 * @property {string} note
 * @property {string} player whom it is about
 * @property {string} name
 * @property {string} by
 * @property {string} by_name
 * @property {string} match
 * @property {string} room
 * @property {string} game
 * @property {(Seat | null)[]} seats
 * @property {ChatLine[]} chat
 * @property {number | null} resolved_at
 * @property {string | null} resolved_by
 * @property {string | null} resolution
 */

export {};
