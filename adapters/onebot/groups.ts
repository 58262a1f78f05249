import pLimit from "p-limit";
import { z } from "zod";
import { MINUTE, SECOND } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";
import { Alarm } from "./alarm.js";
import {
  afterLookup,
  afterMessage,
  afterNotice,
  afterRefusal,
  type Bars,
  type Findings,
  parseBars,
  silentUntil,
} from "./bars.js";
import type { Context } from "./context.js";
import { EVERYONE, type GroupNotice } from "./decode.js";
import { displayName, lenient, numeric, qqNumber, type Role, role, timestamp } from "./fields.js";
import { dataOf, type Remote } from "./link.js";
import type { Row } from "./row.js";

interface GroupFacts extends Findings {
  title?: string;
  selfName?: string;
  role?: Role;
}

const groupInfo = z.object({
  group_id: qqNumber,
  group_name: lenient(displayName),
  /** NapCat's: -1 while everyone is muted, and otherwise 0. */
  group_all_shut: lenient(numeric),
  /** LLOneBot's: when that mute ends, in seconds. */
  shut_up_all_timestamp: lenient(numeric),
});
const groupList = z.array(lenient(groupInfo));
const memberInfo = z.object({ card: lenient(displayName), role: lenient(role), shut_up_timestamp: lenient(timestamp) });

function factsOf(group: z.infer<typeof groupInfo>, now: number): GroupFacts {
  const end = group.shut_up_all_timestamp;
  const shut = group.group_all_shut ?? (end !== undefined && end > 0 && end * SECOND <= now ? 0 : end);
  return { title: group.group_name || undefined, everyoneMuted: shut === undefined ? undefined : shut !== 0 };
}

/** The account's groups, by number. Undefined if the list could not be had. */
async function lookUpGroups({ link }: Remote, now: number): Promise<Map<string, GroupFacts> | undefined> {
  const list = groupList.safeParse(dataOf(await link.call({ action: "get_group_list", params: {} }))).data;
  return list && new Map(list.flatMap((group) => (group ? [[group.group_id, factsOf(group, now)]] : [])));
}

async function lookUpGroup({ link }: Remote, groupId: string, now: number): Promise<GroupFacts> {
  const params = { group_id: Number(groupId), no_cache: true };
  const group = groupInfo.safeParse(dataOf(await link.call({ action: "get_group_info", params }))).data;
  return group ? factsOf(group, now) : {};
}

/** The account's own place in a group. */
async function lookUpMembership({ link, self, nickname }: Remote, groupId: string): Promise<GroupFacts> {
  const params = { group_id: Number(groupId), user_id: Number(self), no_cache: true };
  const member = memberInfo.safeParse(dataOf(await link.call({ action: "get_group_member_info", params }))).data;
  if (!member) return {};
  return { isMember: true, selfName: member.card || nickname, role: member.role, mutedUntil: member.shut_up_timestamp };
}

const RECHECK_MS = 5 * MINUTE;
const LOOKUPS_AT_ONCE = 2;
const NOTE_PREFIX = "bars:";

interface Group {
  chat: Chat;
  title?: string;
  selfName?: string;
  role?: Role;
  bars: Bars;
  /** Counts notices, so that a lookup which was overtaken by one cannot undo it. */
  notices: number;
  lookedUpAt?: number;
  /** What the engine has been told. Absent if that is not known. */
  told?: { note: string; until: number | null };
}

/** What each group is called, what the account is called there, and whether it may speak. */
export class Groups {
  readonly #context: Context;
  readonly #groups = new Map<string, Group>();
  readonly #limit = pLimit(LOOKUPS_AT_ONCE);
  readonly #recheck: Alarm;
  #remote: Remote | undefined;
  #isRestored = false;
  #isListed = false;

  constructor(context: Context) {
    this.#context = context;
    this.#recheck = new Alarm(context.clock);
  }

  connected(remote: Remote): void {
    this.#remote = remote;
    this.#isListed = false;
    void this.#review(remote);
  }

  disconnected(): void {
    this.#remote = undefined;
    this.#recheck.clear();
  }

  isSilenced(chat: Chat): boolean {
    const group = chat.kind === "group" ? this.#groups.get(chat.peer) : undefined;
    return group !== undefined && silentUntil(group.bars, group.role, this.#context.clock.now()) !== null;
  }

  /** For every live group message. */
  heard(row: Row, isOwn: boolean): void {
    const group = row.group && this.#find(row.group.id);
    if (!group) return;
    this.#describe(group, { title: row.group?.title, selfName: isOwn ? row.name || undefined : undefined });
    if (isOwn) group.role = row.role ?? group.role;
    if (isBarred(group)) this.#setBars(group, afterMessage(group.bars, { sentAt: row.sentAt, isOwn, role: row.role }));
    if (group.lookedUpAt === undefined && this.#isListed) void this.#lookUp(group, "all");
  }

  noticed(notice: GroupNotice, { self, nickname }: Pick<Remote, "self" | "nickname">): void {
    const isEveryone = notice.userId === EVERYONE;
    const group = isEveryone || notice.userId === self ? this.#find(notice.groupId) : undefined;
    if (!group) return;
    group.notices++;
    if (notice.change === "card") this.#describe(group, { selfName: notice.card || nickname });
    if (notice.change === "title") this.#describe(group, { title: notice.title });
    if (notice.change === "promoted") group.role = "admin";
    if (notice.change === "demoted" || notice.change === "removed") group.role = "member";
    this.#setBars(group, afterNotice(group.bars, notice, isEveryone, this.#context.clock.now()));
    if (notice.change === "joined") void this.#lookUp(group, "all");
    else if (group.bars.everyone && !group.role) void this.#lookUp(group, "membership");
  }

  refused(chat: Chat, standing: "muted" | "removed"): void {
    const group = chat.kind === "group" ? this.#find(chat.peer) : undefined;
    if (!group) return;
    group.notices++;
    this.#setBars(group, afterRefusal(group.bars, standing, this.#context.clock.now()));
    if (standing === "muted") void this.#lookUp(group, "all");
  }

  /** Null ends the rest. */
  rest(chat: Chat, until: number | null): void {
    const group = this.#find(chat.peer);
    const resting = until === null ? undefined : { since: this.#context.clock.now(), until };
    if (group) this.#setBars(group, { ...group.bars, resting });
  }

  /** Finds out whether the account may speak there, since NapCat can drop a mute's notice and has no code for one. */
  async recheck(chat: Chat): Promise<void> {
    const group = chat.kind === "group" ? this.#find(chat.peer) : undefined;
    if (group) await this.#lookUp(group, "all");
  }

  /** Undefined for a denied group. */
  #find(peer: string): Group | undefined {
    let group = this.#groups.get(peer);
    if (!group && this.#context.hears({ kind: "group", peer })) {
      group = { chat: { kind: "group", peer }, bars: {}, notices: 0, told: { note: "{}", until: null } };
      this.#groups.set(peer, group);
    }
    return group;
  }

  /** Looks up every group on a new link, unless it just has, and from then on those that are barred. */
  async #review(remote: Remote): Promise<void> {
    const { clock, storeFailed } = this.#context;
    this.#recheck.set(RECHECK_MS, () => void this.#review(remote));
    if (!this.#isRestored) await this.#restore().catch(storeFailed);
    const listed = this.#isListed ? undefined : await lookUpGroups(remote, clock.now());
    if (this.#remote !== remote) return;
    if (listed) this.#isListed = true;
    for (const [peer, { title }] of listed ?? []) {
      const group = this.#find(peer);
      if (group) this.#describe(group, { title });
    }
    for (const group of this.#groups.values()) {
      const isStale = listed && clock.now() - (group.lookedUpAt ?? 0) >= RECHECK_MS;
      const seemsMuted = listed?.get(group.chat.peer)?.everyoneMuted;
      if (isBarred(group) || seemsMuted || !group.told) void this.#lookUp(group, "all");
      else if (isStale || !group.selfName) void this.#lookUp(group, group.title ? "membership" : "all");
    }
  }

  /** The engine keeps a silence across a restart, so its reasons must be kept too, or nothing would lift it. */
  async #restore(): Promise<void> {
    for (const [key, note] of await this.#context.events.loadNotes()) {
      const group = key.startsWith(NOTE_PREFIX) && note !== "{}" && this.#find(key.slice(NOTE_PREFIX.length));
      if (!group) continue;
      if (group.notices === 0) group.bars = parseBars(note);
      group.told = undefined;
    }
    this.#isRestored = true;
  }

  async #lookUp(group: Group, what: "membership" | "all"): Promise<void> {
    const remote = this.#remote;
    if (!remote) return;
    group.lookedUpAt = this.#context.clock.now();
    await this.#limit(async () => {
      const { notices, chat } = group;
      const facts: GroupFacts = {
        ...(await lookUpMembership(remote, chat.peer)),
        ...(what === "all" && (await lookUpGroup(remote, chat.peer, this.#context.clock.now()))),
      };
      if (this.#remote !== remote || group.notices !== notices) {
        group.lookedUpAt = undefined;
        return;
      }
      group.role = facts.role ?? group.role;
      this.#describe(group, facts);
      this.#setBars(group, afterLookup(group.bars, facts, this.#context.clock.now()));
    });
  }

  #describe(group: Group, { title = group.title, selfName = group.selfName }: GroupFacts): void {
    if (title === group.title && selfName === group.selfName) return;
    Object.assign(group, { title, selfName });
    this.#context.events.describe(group.chat, { title, selfName }).catch((error) => {
      Object.assign(group, { title: undefined, selfName: undefined });
      this.#context.storeFailed(error);
    });
  }

  #setBars(group: Group, bars: Bars): void {
    const { clock, events, storeFailed } = this.#context;
    const now = clock.now();
    group.bars = Object.fromEntries(Object.entries(bars).filter(([, bar]) => bar && bar.until > now));
    const before = group.told;
    const told = { note: JSON.stringify(group.bars), until: silentUntil(group.bars, group.role, now) };
    const forget = (error: unknown): void => {
      group.told = undefined;
      storeFailed(error);
    };
    group.told = told;
    if (told.note !== before?.note)
      events.saveNotes(new Map([[NOTE_PREFIX + group.chat.peer, told.note]])).catch(forget);
    if (told.until !== before?.until) events.silence(group.chat, told.until).catch(forget);
  }
}

function isBarred(group: Group): boolean {
  return Object.keys(group.bars).length > 0;
}
