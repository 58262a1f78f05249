import { createHmac, hash, randomUUID } from "node:crypto";
import { stringify } from "lossless-json";
import { z } from "zod";
import { SECOND } from "../../../src/clock.js";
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
  // Loading undici is slow, so it waits for the first call.
  const { Agent, request } = await import("undici");
  const body = `${stringify(fields)}`;
  const dispatcher = new Agent({ maxResponseSize: MAX_ANSWER_BYTES });
  const timer = clock.setTimeout(() => void dispatcher.destroy(), TIMEOUT_MS);
  try {
    const headers = {
      ...sign(keys, body, clock.now()),
      accept: "application/json",
      "content-type": "application/json",
    };
    const response = await request(new URL(`/v2/app/${action}`, origin ?? ORIGIN), {
      method: "POST",
      headers,
      body,
      dispatcher,
    });
    return answer.safeParse(parseExact(await response.body.text())).data ?? null;
  } catch {
    return null;
  } finally {
    clock.clearTimeout(timer);
    await dispatcher.destroy();
  }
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
