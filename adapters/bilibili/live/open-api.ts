import { createHmac, hash, randomUUID } from "node:crypto";
import { stringify } from "lossless-json";
import { Agent } from "undici";
import { z } from "zod";
import { SECOND } from "../../../src/base/index.js";
import { exchange } from "../../http/exchange.js";
import { parseExact } from "../json.js";
import type { Context } from "../surface.js";

const ORIGIN = "https://live-open.biliapi.com";
const TIMEOUT_MS = 10 * SECOND;
const MAX_ANSWER_BYTES = 1024 * 1024;

export interface OpenKeys {
  accessKeyId: string;
  accessKeySecret: string;
}

const answer = z.object({ code: z.string().transform(Number), data: z.unknown().optional() });

/** One signed call to the open platform. Null if no readable answer came. */
export async function callOpen(
  { clock, origin }: Context,
  keys: OpenKeys,
  action: "start" | "heartbeat" | "end",
  fields: Record<string, string | bigint>,
): Promise<z.infer<typeof answer> | null> {
  const body = `${stringify(fields)}`;
  const headers = { ...sign(keys, body, clock.now()), accept: "application/json", "content-type": "application/json" };
  const dispatcher = new Agent();
  const reply = await exchange(
    dispatcher,
    { origin: new URL(origin ?? ORIGIN).origin, path: `/v2/app/${action}`, headers, body },
    { maxBytes: MAX_ANSWER_BYTES, timeout: { clock, ms: TIMEOUT_MS } },
  );
  await dispatcher.destroy();
  if (reply.kind !== "answered") return null;
  return answer.safeParse(parseExact(new TextDecoder().decode(reply.body))).data ?? null;
}

function sign({ accessKeyId, accessKeySecret }: OpenKeys, body: string, now: number): Record<string, string> {
  const signed = {
    "x-bili-accesskeyid": accessKeyId,
    "x-bili-content-md5": hash("md5", body),
    "x-bili-signature-method": "HMAC-SHA256",
    "x-bili-signature-nonce": randomUUID(),
    "x-bili-signature-version": "1.0",
    "x-bili-timestamp": String(Math.floor(now / SECOND)),
  };
  const lines = Object.entries(signed).map(([name, value]) => `${name}:${value}`);
  return { ...signed, authorization: createHmac("sha256", accessKeySecret).update(lines.join("\n")).digest("hex") };
}
