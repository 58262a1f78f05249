import { both } from "../../../config/wording.js";
import { t } from "../../../src/base/index.js";
import { decideRequest, latestRequests } from "../../../src/features/requests/index.js";
import { engineOf, inHome } from "../../home/home.js";
import { print } from "../../home/language.js";
import { stamp } from "../terminal/printing.js";
import { wordFor } from "../terminal/words.js";

export function list(): Promise<void> {
  return inHome(async ({ store, config }) => {
    const requests = await latestRequests(store, 100);
    if (requests.length === 0) print(t("还没有收到申请。", "No request has come."));
    for (const { id, at, kind, peer, speaker, state, comment, why } of requests) {
      const what =
        kind === "group" ? t(`${speaker} 邀请加入群 ${peer}`, `${speaker} invites to group ${peer}`) : speaker;
      print(
        both`${id}  ${stamp(at, config)}  ${wordFor(state)}  ${what}  ${JSON.stringify(comment)}${why ? both`\n    ${why}` : ""}`,
      );
    }
  });
}

export function answer(id: number, approve: boolean, remark: string | undefined): Promise<void> {
  return inHome(async (home) => {
    await engineOf(home).run((tx) => decideRequest(tx, id, approve, remark ?? null));
    print(
      t(
        '账号在线时就会发出答复。结果可用 "requests" 查看。',
        'The answer goes out once the account is online. "requests" shows what becomes of it.',
      ),
    );
  });
}
