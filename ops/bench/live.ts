import { createServer } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { deflateSync } from "node:zlib";
import { type WebSocket, WebSocketServer } from "ws";
import { listen, percentile, Rig, residentMb } from "./rig.js";

const RATE = 500;
const SECONDS = 60;
const FRAMES_A_SECOND = 10;
const ROOM = 1;

function packet(op: number, version: number, body: Buffer): Buffer {
  const header = Buffer.alloc(16);
  for (const [at, value] of [16 + body.length, (16 << 16) | version, op].entries()) header.writeUInt32BE(value, 4 * at);
  return Buffer.concat([header, body]);
}

/** One in fifty calls the persona by name, which is far more than its cap lets it answer. */
function chat(n: number): Buffer {
  const facts = Object.assign(Array(16).fill(0), { 4: Date.now(), 15: { extra: JSON.stringify({ id_str: `d${n}` }) } });
  const info = [facts, `${n % 50 === 0 ? "小满" : ""}这波操作可以 ${n}`, [30_000 + (n % 5000), `观众${n % 5000}`]];
  return packet(5, 0, Buffer.from(JSON.stringify({ cmd: "DANMU_MSG", info })));
}

/** One answer that has what every call of a live room's connector looks for. */
function anyAnswer(port: number): string {
  const key = `http://127.0.0.1/${"0".repeat(32)}.png`;
  const login = { isLogin: true, mid: 1, uname: "小满", wbi_img: { img_url: key, sub_url: key }, refresh: false };
  const room = { room_id: ROOM, uid: 1, token: "-", host_list: [{ host: "127.0.0.1", wss_port: port }] };
  return JSON.stringify({ code: 0, message: "", data: { ...login, ...room, timestamp: Date.now() } });
}

/** A room in full flood, while people on QQ write twenty times a second. */
export async function benchLive(folder: string): Promise<object[]> {
  const site = createServer((_, response) => response.end(anyAnswer(port)));
  const port = await listen(site);
  const joined = new Promise<WebSocket>((resolve) => {
    new WebSocketServer({ server: site }).on("connection", (socket) =>
      socket.on("message", (frame: Buffer) => {
        socket.send(packet(frame.readUInt32BE(8) + 1, 1, Buffer.from('{"code":0}')));
        resolve(socket);
      }),
    );
  });
  const rig = new Rig(folder);
  const login = { acceptRisk: true, cookie: "SESSDATA=-; bili_jct=-; DedeUserID=1; buvid3=-" };
  const only = { rooms: [ROOM], privateMessages: false, comments: false, origin: `http://127.0.0.1:${port}` };
  await rig.configure({ connectors: [{ type: "bilibili", id: "bilibili", ...login, ...only }] });
  let calls = 0;
  rig.onCall = (body) => {
    if (body.includes("观众")) calls++;
  };
  const bridge = rig.spawn();
  try {
    const [room] = await Promise.all([joined, rig.connect()]);
    await Promise.all(Array.from({ length: 200 }, (_, person) => rig.ask(person)));
    const replies: Promise<number>[] = [];
    const memory: Record<string, number> = {};
    const [began, perFrame] = [performance.now(), RATE / FRAMES_A_SECOND];
    for (let frame = 1; frame <= SECONDS * FRAMES_A_SECOND; frame++) {
      const commands = Array.from({ length: perFrame }, (_, n) => chat(frame * perFrame + n));
      room.send(packet(5, 2, deflateSync(Buffer.concat(commands))));
      for (const share of [0.5, 1]) {
        replies.push(rig.ask(replies.length % 200));
        await pause(began + ((frame - 1 + share) * 1000) / FRAMES_A_SECOND - performance.now());
      }
      if (frame % (20 * FRAMES_A_SECOND) === 0) memory[`MB at ${frame / FRAMES_A_SECOND} s`] = residentMb(bridge);
    }
    const times = await Promise.all(replies);
    const stored = JSON.parse(rig.run("status", "--json")).messages.accepted - times.length - 200;
    const qq = { "QQ p50 ms": percentile(times, 0.5), "QQ p99 ms": percentile(times, 0.99) };
    return [{ sent: RATE * SECONDS, stored, "room's calls": calls, ...qq, ...memory }];
  } finally {
    await rig.close();
    site.close().closeAllConnections();
  }
}
