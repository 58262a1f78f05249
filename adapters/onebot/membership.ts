import { z } from "zod";
import { type Clock, MINUTE } from "../../src/base/index.js";
import type { Connector } from "../../src/ports/index.js";
import { lenient, numberOf, qqNumber, timestamp } from "./fields.js";
import { dataOf, type Link } from "./link.js";

/** For the whole account, since each of these reaches QQ's servers. */
const PER_MINUTE = 20;

const member = z.object({ user_id: qqNumber, join_time: lenient(timestamp) });

/** Asks past the implementation's cache, which can keep someone who has left. */
export function memberFinder(current: () => Link | undefined, clock: Clock): Connector["findMember"] {
  let askedAt: number[] = [];
  return async ({ peer }, speaker) => {
    const [link, number, now] = [current(), numberOf(speaker), clock.now()];
    askedAt = askedAt.filter((at) => Math.abs(now - at) < MINUTE);
    if (!link || !number || askedAt.length >= PER_MINUTE) return null;
    askedAt.push(now);
    const params = { group_id: Number(peer), user_id: Number(number), no_cache: true };
    const found = member.safeParse(dataOf(await link.call({ action: "get_group_member_info", params }))).data;
    return found?.user_id === number ? { joinedAt: found.join_time || undefined } : null;
  };
}
