import { z } from "zod";
import { SECOND } from "../../src/base/index.js";
import type { Findings } from "./bars.js";
import { displayName, lenient, numeric, qqNumber, type Role, role, timestamp } from "./fields.js";
import { dataOf } from "./link.js";
import type { Remote } from "./remote.js";

export interface GroupFacts extends Findings {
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
export async function lookUpGroups({ link }: Remote, now: number): Promise<Map<string, GroupFacts> | undefined> {
  const list = groupList.safeParse(dataOf(await link.call({ action: "get_group_list", params: {} }))).data;
  return list && new Map(list.flatMap((group) => (group ? [[group.group_id, factsOf(group, now)]] : [])));
}

export async function lookUpGroup({ link }: Remote, groupId: string, now: number): Promise<GroupFacts> {
  const params = { group_id: Number(groupId), no_cache: true };
  const group = groupInfo.safeParse(dataOf(await link.call({ action: "get_group_info", params }))).data;
  return group ? factsOf(group, now) : {};
}

/** The account's own place in a group. */
export async function lookUpMembership({ link, self, nickname }: Remote, groupId: string): Promise<GroupFacts> {
  const params = { group_id: Number(groupId), user_id: Number(self), no_cache: true };
  const member = memberInfo.safeParse(dataOf(await link.call({ action: "get_group_member_info", params }))).data;
  if (!member) return {};
  return { isMember: true, selfName: member.card || nickname, role: member.role, mutedUntil: member.shut_up_timestamp };
}
