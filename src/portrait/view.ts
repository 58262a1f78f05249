import { createHmac } from "node:crypto";
import { statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import { type Accounts, type Redacted, redact } from "./redact.js";

/** How the portrait is shown. Every text and id that leaves the store passes through one. */
export interface View {
  readonly isRedacted: boolean;
  readonly redactions: Partial<Record<Redacted, number>>;
  text(text: string): string;
  /** A speaker or a conversation. */
  id(id: string): string;
}

export const RAW: View = { isRedacted: false, redactions: {}, text: (text) => text, id: (id) => id };

/** A shorter one is an account only after its connector's name, since it is more often a year or a price. */
const MIN_BARE_LENGTH = 5;
/** What stays of `qq:20001` and of `qq:group:500`. */
const PREFIX = /^[^:]+:(?:[a-z_]+:)?/;

/** Names are noted by the index job, so a speaker whom it has not reached is only in the messages. */
const knownIds = statement((db, _: object) =>
  db
    .selectFrom("conversations")
    .select("id")
    .union(db.selectFrom("names").select("speaker as id"))
    .union(
      db
        .selectFrom("messages")
        .select("speaker as id")
        .where("messages.id", ">", db.selectFrom("life").select("indexedThrough")),
    )
    .union(
      db.selectFrom("connectors").select("account as id").where("account", "is not", null).$castTo<{ id: string }>(),
    ),
);

/** An account's alias is the same in every export of one store. It is keyed, since account numbers are few enough to try. */
export async function redactedView({ db }: Session): Promise<View> {
  const { value: secret } = await db
    .selectFrom("meta")
    .select("value")
    .where("key", "=", "id")
    .executeTakeFirstOrThrow();
  const known = await knownIds({ db }, {});
  const connectors = new Set(known.map(({ id }) => id.split(":")[0]));
  const ids = new Set(known.map(({ id }) => id.replace(PREFIX, "")));
  const aliases = new Map<string, string>();
  const accounts: Accounts = {
    isKnown: (id, prefix) => /\d/.test(id) && (connectors.has(prefix) || (id.length >= MIN_BARE_LENGTH && ids.has(id))),
    aliasOf(id) {
      const alias = aliases.get(id) ?? `id-${createHmac("sha256", secret).update(id).digest("base64url").slice(0, 10)}`;
      aliases.set(id, alias);
      return alias;
    },
  };
  const redactions: View["redactions"] = {};
  const count = (kind: Redacted): void => {
    redactions[kind] = (redactions[kind] ?? 0) + 1;
  };
  return {
    isRedacted: true,
    redactions,
    text: (text) => redact(text, accounts, count),
    id(id) {
      const prefix = PREFIX.exec(id)?.[0];
      return prefix ? prefix + accounts.aliasOf(id.slice(prefix.length)) : id;
    },
  };
}
