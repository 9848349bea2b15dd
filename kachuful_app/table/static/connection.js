// The line to the server, which mends itself, and the tokens that this browser holds.

/** @import { Message } from "./types.js" */

/**
 * @typedef {object} Ticket
 * @property {string} code
 * @property {string} token
 * @property {string | null} name Null for a host.
 * @property {boolean} [playing] Whether a match was under way when the room was last seen.
 */

const KEY = "kachuful.tickets";
const KEPT_TICKETS = 12;
const RETRY_MS = 1000;
/** The server sends something every 3 seconds, so a longer silence means a dead line. */
const SILENCE_MS = 8000;
/** Hosting or joining twice would open two rooms or take two seats, so that gets longer. */
const GREETING_MS = 30_000;

/**
 * This tab's tickets and then the browser's, newest first. The tab's come first so that two people
 * can play in two tabs; the browser's outlive a closed tab.
 * @returns {Ticket[]}
 */
export function tickets() {
  return stores().flatMap(read);
}

/**
 * The oldest tickets make way, but never one for an unfinished match.
 * @param {Ticket} ticket
 */
export function keep(ticket) {
  forget(ticket.token);
  for (const store of stores()) {
    const kept = [ticket, ...read(store)].filter(
      ({ playing }, age) => playing || age < KEPT_TICKETS,
    );
    write(store, kept);
  }
}

/** @param {string} token */
export function forget(token) {
  for (const store of stores()) {
    const others = read(store).filter((ticket) => ticket.token !== token);
    write(store, others);
  }
}

function stores() {
  try {
    return [sessionStorage, localStorage];
  } catch {
    return []; // Storage is blocked: play works, but a reload loses the seat.
  }
}

/**
 * @param {Storage} store
 * @returns {Ticket[]}
 */
function read(store) {
  return JSON.parse(store.getItem(KEY) ?? "[]");
}

/**
 * @param {Storage} store
 * @param {Ticket[]} kept
 */
function write(store, kept) {
  store.setItem(KEY, JSON.stringify(kept));
}

export class Connection {
  /**
   * @param {{type: string}} greeting The first message: to host, to join or to resume.
   * @param {(message: Message) => void} receive
   * @param {(online: boolean) => void} report
   */
  constructor(greeting, receive, report) {
    this.greeting = greeting;
    this.receive = receive;
    this.report = report;
    this.closed = false;
    this.socket = this.open();
  }

  /**
   * A tap on a phone that has just woken waits for the socket that is opening, but for no later one.
   * @param {object} message
   */
  send(message) {
    const { socket } = this;
    const deliver = () => socket.send(JSON.stringify(message));
    if (socket.readyState === WebSocket.OPEN) deliver();
    else socket.addEventListener("open", deliver);
  }

  /** Start afresh: a phone that has slept may hold a socket that only looks open. */
  refresh() {
    if (this.closed) return;
    this.drop();
    this.socket = this.open();
  }

  close() {
    this.closed = true;
    this.drop();
    this.report(true);
  }

  drop() {
    clearTimeout(this.retry);
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
  }

  open() {
    const socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
    this.retryAfter(this.greeting.type === "resume" ? SILENCE_MS : GREETING_MS);
    socket.onopen = () => this.send({ ...this.greeting, heartbeat: true });
    socket.onmessage = (event) => {
      /** @type {Message | {type: "heartbeat"}} */
      const message = JSON.parse(event.data);
      if (message.type === "welcome") this.greeting = { ...message, type: "resume" };
      this.report(true);
      this.retryAfter(SILENCE_MS);
      if (message.type !== "heartbeat") this.receive(message);
    };
    socket.onclose = () => {
      this.report(false);
      this.retryAfter(RETRY_MS);
    };
    return socket;
  }

  /** @param {number} wait In milliseconds; a message before then calls it off. */
  retryAfter(wait) {
    clearTimeout(this.retry);
    this.retry = setTimeout(() => {
      this.report(false);
      this.refresh();
    }, wait);
  }
}
