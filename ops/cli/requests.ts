import { decideRequest, latestRequests } from "../../src/account/requests.js";
import { inHome, transactionsOf } from "../home.js";
import { printable, stamp } from "./printing.js";

export function list(): Promise<void> {
  return inHome(async ({ store, config }) => {
    const requests = await latestRequests(store, 100);
    if (requests.length === 0) console.log("No request has come.");
    for (const { id, at, kind, peer, speaker, state, comment, why } of requests) {
      const what = kind === "group" ? `${speaker} invites to group ${peer}` : speaker;
      console.log(
        `${id}  ${stamp(at, config)}  ${state}  ${what}  ${printable(JSON.stringify(comment))}${why ? `\n    ${why}` : ""}`,
      );
    }
  });
}

export function answer(id: number, approve: boolean, remark: string | undefined): Promise<void> {
  return inHome(async (home) => {
    await transactionsOf(home).run((tx) => decideRequest(tx, id, approve, remark ?? null));
    console.log('The answer goes out once the account is online. "requests" shows what becomes of it.');
  });
}
