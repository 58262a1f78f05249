import { z } from "zod";
import type { Account } from "../../src/ports/index.js";
import { displayName, lenient, qqNumber } from "./fields.js";
import { dataOf, isUnsupported, type Link } from "./link.js";
import { REASONS } from "./reasons.js";

const name = lenient(displayName);
const listSchema = z.array(
  z.object({ user_id: lenient(qqNumber), group_id: lenient(qqNumber), nickname: name, remark: name, group_name: name }),
);

/** The account behind whichever link is up. Requests that QQ finds doubtful are left alone: NapCat approves any answer to one. */
export function accountOver(current: () => Link | undefined): Account {
  return {
    async answer({ kind, handle: flag }, approve, remark) {
      // `approve` is always given, since leaving it out approves.
      const action =
        kind === "friend"
          ? { action: "set_friend_add_request", params: { flag, approve, ...(approve && remark && { remark }) } }
          : { action: "set_group_add_request", params: { flag, approve, sub_type: "invite" } };
      const answer = (await current()?.call(action)) ?? { kind: "unwritten" };
      if (answer.kind === "unwritten") return { kind: "not_sent", reason: REASONS.notConnected };
      if (answer.kind !== "response") return { kind: "unknown", reason: REASONS.unanswered(answer.kind) };
      if (answer.status === "ok" && answer.retcode === 0) return { kind: "sent", platformId: flag };
      const isRefusal = isUnsupported(answer) || /No such request|flag 不存在/i.test(answer.error);
      return isRefusal
        ? { kind: "refused", reason: REASONS.unknownRequest }
        : { kind: "unknown", reason: REASONS.otherCode(answer.retcode) };
    },
    async contacts(kind) {
      // Without `no_cache`, which costs NapCat a lookup for each friend and does not refresh the list.
      const answer = await current()?.call({ action: `get_${kind}_list`, params: {} });
      const rows = listSchema.safeParse(answer && dataOf(answer)).data;
      return (
        rows?.map((row) => ({
          peer: (kind === "group" ? row.group_id : row.user_id) ?? "",
          name: row.group_name || row.remark || row.nickname || "",
        })) ?? null
      );
    },
  };
}
