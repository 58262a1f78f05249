import { stringify } from "lossless-json";
import { z } from "zod";
import { dataOf, digits } from "../fields.js";
import type { Answer, Site } from "../surface.js";
import type { Ticket } from "./connection.js";
import type { Trouble } from "./feed.js";
import { FIXES, OUTAGES } from "./problems.js";

const NO_SUCH_ROOM = 1;
/** What every account may send. */
const DEFAULT_LENGTH = 20;
const BROTLI = 3;

const roomInfo = z.object({ room_id: digits });
const ownInfo = z.object({
  property: z.object({ danmu: z.object({ length: z.coerce.number().int().min(1).max(200) }) }),
});
const server = z
  .object({ host: z.string(), wss_port: digits })
  .transform(({ host, wss_port }) => `wss://${host}:${wss_port}/sub`)
  .pipe(z.url().regex(/^[^#]*$/));
const socketInfo = z.object({ token: z.string(), host_list: z.tuple([server], server) });

/** The calls that lead into one room on the website. What they teach is kept across connections. */
export class Entrance {
  readonly #site: Site;
  readonly #configuredId: string;
  #realId: string | undefined;
  #length: number | undefined;

  constructor(site: Site, configuredId: string) {
    this.#site = site;
    this.#configuredId = configuredId;
  }

  /** The real id, once a ticket has been had. The configured one may be a short alias. */
  get roomId(): string {
    return this.#realId ?? this.#configuredId;
  }

  get maxTextLength(): number {
    return this.#length ?? DEFAULT_LENGTH;
  }

  async ticket(failures: number): Promise<Ticket | Trouble> {
    if (this.#realId === undefined) {
      const answer = await this.#read("/room/v1/Room/get_info");
      if (answer?.code === NO_SUCH_ROOM) return { cause: OUTAGES.noSuchRoom, fix: FIXES.correctRoom };
      this.#realId = dataOf(answer, roomInfo)?.room_id;
      if (this.#realId === undefined) return troubleWith(answer);
    }
    if (this.#length === undefined) {
      // This call announces the account's entry to the room, so any answer to it is the last.
      const answer = await this.#read("/xlive/web-room/v1/index/getInfoByUser");
      if (answer) this.#length = dataOf(answer, ownInfo)?.property.danmu.length ?? DEFAULT_LENGTH;
    }

    const { uid, deviceId, userAgent } = this.#site;
    const query = { id: this.#realId, type: "0" };
    const answer = await this.#site.read({
      host: "live",
      path: "/xlive/web-room/v1/index/getDanmuInfo",
      query,
      isSigned: true,
    });
    const info = dataOf(answer, socketInfo);
    if (!info) return troubleWith(answer);
    const ids = { uid: BigInt(uid), roomid: BigInt(this.#realId) };
    return {
      url: info.host_list[failures % info.host_list.length] ?? info.host_list[0],
      headers: { "user-agent": userAgent, origin: "https://live.bilibili.com" },
      auth: `${stringify({ ...ids, protover: BROTLI, platform: "web", type: 2, buvid: deviceId, key: info.token })}`,
    };
  }

  #read(path: string): Promise<Answer | null> {
    return this.#site.read({ host: "live", path, query: { room_id: this.roomId } });
  }
}

function troubleWith(answer: Answer | null): Trouble {
  return { cause: answer ? OUTAGES.useless(answer.code) : OUTAGES.unasked };
}
