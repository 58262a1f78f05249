import { both, COMMA, joined } from "../../../config/wording.js";
import { type Text, t } from "../../../src/base/index.js";
import * as reins from "../../../src/features/reins/index.js";
import type { Tx } from "../../../src/store/index.js";
import { inHome } from "../../home/home.js";
import { print, printJson } from "../../home/language.js";
import { column } from "../terminal/columns.js";
import { runControl } from "./run.js";

type Chat = Awaited<ReturnType<typeof reins.chatNamed>>;

function inChat(name: string, control: (tx: Tx, chat: Chat) => Promise<Text>, evenIfInvalid = false): Promise<void> {
  return runControl(async (tx) => control(tx, await reins.chatNamed(tx, name)), { evenIfInvalid });
}

export function list({ json }: { json?: boolean }): Promise<void> {
  return inHome(async ({ store, settings }) => {
    const standing = await reins.readStanding({ db: store.db, now: store.now(), settings });
    if (json) return printJson(standing);
    const rows = reins.standingRows(standing, settings, Number.POSITIVE_INFINITY);
    for (const { id, chattiness, quietHours } of standing.tuned) {
      const own = [
        chattiness !== null && t(`插话频率 ${chattiness}`, `chattiness ${chattiness}`),
        quietHours !== null && t(`免打扰 ${quietHours || "无"}`, `quiet hours ${quietHours || "none"}`),
      ];
      rows.push([t("单独设置", "Its own"), joined([id, ...own], COMMA)]);
    }
    if (rows.length === 0) print(t("现在没有任何控制生效。", "No control is in force."));
    for (const [label, text] of rows) print(both`${column(label, 9)} ${text}`);
  });
}

/** A null `span` ends it. A bridge that runs on after a bad edit of the config can still be quieted. */
export function quiet(name: string, span: string | null): Promise<void> {
  return inChat(name, (tx, chat) => reins.quiet(tx, chat, span === null ? 0 : reins.endOf(span, tx.now)), true);
}

/** A null `span` unblocks them. */
export function block(who: string, span: string | null): Promise<void> {
  return runControl((tx) => reins.block(tx, who, span === null ? 0 : reins.endOf(span, tx.now)));
}

export function trial(name: string, isOn: boolean): Promise<void> {
  return inChat(name, (tx, chat) => reins.setTrial(tx, chat, isOn));
}

export function say(name: string, words: string[]): Promise<void> {
  return inChat(name, (tx, chat) => reins.say(tx, chat, words.join(" ")));
}

export function chattiness(name: string, word: string): Promise<void> {
  return inChat(name, (tx, chat) => reins.setChattiness(tx, chat, reins.chattinessOf(word)));
}

export function hours(name: string, word: string): Promise<void> {
  return inChat(name, (tx, chat) => reins.setQuietHours(tx, chat, reins.hoursOf(word)));
}

export const withdraw = (name: string): Promise<void> => inChat(name, reins.withdrawLast);
export const clear = (name: string): Promise<void> => inChat(name, reins.clear);
export const look = (name: string): Promise<void> => inChat(name, reins.look);
