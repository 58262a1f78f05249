import { z } from "zod";
import { prefixOf } from "../../base/quoting.js";
import { type Text, t } from "../../base/text.js";
import { findConnector } from "../../chat/connectors.js";
import { triggerOf } from "../../chat/schedule.js";
import { triggersOf } from "../../chat/turns.js";
import type { Ports } from "../../hooks/feature.js";
import { type OutsideTool, storeTool, type Tool } from "../../hooks/tool.js";
import type { Account, RequestKind } from "../../ports/connector.js";
import { decideRequest, findRequest, isUndecided, latestRequests } from "./requests.js";

const answerRequest = storeTool(
  {
    name: "account.answer_friend_request",
    onlyWith: "request",
    usage: t("{approve:true|false, remark?}：答复这个请求", "{approve:true|false, remark?}: answer this request"),
  },
  z.object({ approve: z.boolean(), remark: z.string().nullish() }),
  async ({ tx, turn }, { approve, remark }) => {
    const request = await findRequest(tx, triggerOf(triggersOf(turn), "request")?.id ?? 0);
    if (!isUndecided(request)) return { text: "refused: it has been answered already" };
    await decideRequest(tx, request.id, approve, remark ?? null);
    return { text: approve ? "submitted, and not yet confirmed; what you say now waits until it is" : "submitted" };
  },
);

/** A request's comment is something that its sender said in private, so it is not among these. */
const receipts = storeTool(
  {
    name: "account.receipts",
    usage: t("{}：好友请求和入群邀请后来怎样了", "{}: what became of friend requests and invitations"),
    isPrivileged: true,
  },
  z.unknown(),
  async ({ tx }) => ({
    text: JSON.stringify(
      (await latestRequests(tx, 20)).map(({ id, kind, peer, state, why }) => ({ id, kind, peer, state, why })),
    ),
  }),
);

const settings = storeTool(
  {
    name: "account.settings",
    usage: t("{}：你的账号及其设置", "{}: your accounts and their settings"),
    isPrivileged: true,
  },
  z.unknown(),
  async ({ tx }) => {
    const accounts = [];
    for (const [id, rules] of Object.entries(tx.settings.chatRules)) {
      const { account, accountName, state } = (await findConnector(tx, id)) ?? {};
      accounts.push({ id, account, name: accountName, state, ...rules });
    }
    return { text: JSON.stringify(accounts) };
  },
);

const argumentsSchema = z.object({
  account: z.string().optional(),
  from: z.int().min(0).default(0),
  peer: z.string().max(64).default(""),
  comment: z.string().max(100).default(""),
});
const PAGE = 60;

/** The persona's own accounts, as tools. */
export function accountTools({ connectors }: Ports): Tool[] {
  const outside = (
    name: string,
    usage: Text,
    isReadOnly: boolean,
    run: (account: Account, args: z.output<typeof argumentsSchema>) => Promise<string>,
  ): OutsideTool => ({
    name,
    usage,
    isReadOnly,
    isPrivileged: true,
    async outside(given, _, current) {
      const args = argumentsSchema.safeParse(given).data;
      if (!args) return `refused: the arguments are ${usage}`;
      const account = connectors.find(
        ({ id, account }) => account && [id, ""].includes(args.account ?? current),
      )?.account;
      return account ? run(account, args) : "unsupported";
    },
  });
  const list =
    (kind: RequestKind): Parameters<typeof outside>[3] =>
    async (account, { from }) => {
      const contacts = await account.contacts(kind);
      const page = contacts?.slice(from, from + PAGE).map(({ peer, name }) => [peer, prefixOf(name, 32)]);
      return contacts ? JSON.stringify({ total: contacts.length, from, page }) : "failed: the list could not be read";
    };
  return [
    answerRequest,
    receipts,
    settings,
    outside(
      "account.contacts",
      t("{account?, from?}：你的好友", "{account?, from?}: your friends"),
      true,
      list("friend"),
    ),
    outside("account.groups", t("{account?, from?}：你的群", "{account?, from?}: your groups"), true, list("group")),
    outside(
      "account.send_friend_request",
      t("{peer, comment}：加好友，如果平台支持", "{peer, comment}: ask to be friends, where the platform can"),
      false,
      async (account, { peer, comment }) => (await account.requestFriend?.(peer, comment))?.kind ?? "unsupported",
    ),
  ];
}
