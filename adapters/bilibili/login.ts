import { renderUnicodeCompact } from "uqr";
import { z } from "zod";
import { SECOND, t, UserError } from "../../src/base/index.js";
import type { ConnectorPorts } from "../connector-kit.js";
import { type Cookies, cookiesOf, loginCookies } from "./credentials.js";
import { filesOf, writeJson } from "./files.js";
import { causeOf, dataIn, HOSTS, Http, type Reply, type SiteRequest } from "./http.js";
import { identityIn, keepDevice, LOGIN_CHECK, loadDevice, NEW_DEVICE } from "./identity.js";
import { type BilibiliOptions, glanceMs } from "./options.js";
import { pauseFor } from "./outcome.js";
import { Pauses } from "./pauses.js";
import { PAUSED, RISK_NOT_ACCEPTED, toError, unreachable } from "./problems.js";
import { CAUSES } from "./reasons.js";

export type LoginStep = { kind: "code"; url: string; drawing: string } | { kind: "scanned" };

type Ask = (request: Omit<SiteRequest, "cookies">, cookies?: Cookies) => Promise<Reply>;

const CODE_LIFE_MS = 180 * SECOND;
const [DONE, SCANNED, LAPSED] = ["0", "86090", "86038"];
const NAMES = ["SESSDATA", "bili_jct", "DedeUserID", "DedeUserID__ckMd5", "sid"];
const AGAIN = t('请重新扫码，或再运行一次 "login bilibili"。', 'Run "login bilibili" again.');

const code = z.object({ url: z.string().max(1000), qrcode_key: z.string() });
const progress = z.object({ code: z.string(), url: z.string().catch(""), refresh_token: z.string().catch("") });

/** Logs in by QR code, and stores the login only once Bilibili has confirmed it. A running bridge then takes it up. */
export async function login(
  options: BilibiliOptions,
  ports: ConnectorPorts,
  show: (step: LoginStep) => void,
  signal?: AbortSignal,
): Promise<{ uid: string; name: string }> {
  if (!options.acceptRisk) throw toError(RISK_NOT_ACCEPTED);
  const { clock } = ports;
  const files = filesOf(ports.folder, options.id);
  if (new Pauses(files, ports).isOn("blocked")) throw toError(PAUSED.blocked);

  const http = new Http(options, clock);
  const close = (): Promise<void> => http.close();
  signal?.addEventListener("abort", close);
  const ask: Ask = async (request, cookies = {}) => {
    const reply = await http.ask(() => (signal?.aborted ? CAUSES.cancelled : { ...request, cookies }));
    if (signal?.aborted) throw new UserError(t("登录已取消。", "The login was cancelled."));
    if (!pauseFor(reply)) return reply;
    const cause = causeOf(reply);
    throw new UserError(
      t(
        `B 站拒绝登录（${cause.zh}）。请一小时后再试。`,
        `Bilibili refuses the login (${cause}). Try again in an hour.`,
      ),
    );
  };
  const need = async <T>(request: Parameters<Ask>[0], read: (reply: Reply) => T | undefined, cookies?: Cookies) => {
    const reply = await ask(request, cookies);
    const found = read(reply);
    if (found === undefined) throw toError(unreachable(causeOf(reply)));
    return found;
  };

  try {
    const device = loadDevice(files) ?? (await need(NEW_DEVICE, (reply) => keepDevice(files, reply)));
    const generate = { host: "passport", path: "/x/passport-login/web/qrcode/generate" } as const;
    const { url, qrcode_key } = await need(generate, (reply) => dataIn(reply, code), device);
    show({ kind: "code", url, drawing: renderUnicodeCompact(url, { border: 2 }) });

    const path = `/x/passport-login/web/qrcode/poll?${new URLSearchParams({ qrcode_key })}`;
    const lapsesAt = clock.now() + CODE_LIFE_MS;
    let isScanned = false;
    while (clock.now() < lapsesAt) {
      await http.rest(glanceMs(options));
      const reply = await ask({ host: "passport", path }, device);
      const state = dataIn(reply, progress);
      if (state?.code === LAPSED) break;
      if (state?.code === SCANNED && !isScanned) show({ kind: "scanned" });
      isScanned ||= state?.code === SCANNED;
      if (state?.code !== DONE) continue;

      const cookies = loginIn(setBy(reply)) ?? (await loginBehind(state.url, ask));
      if (!cookies)
        throw new UserError(
          t("B 站确认了扫码，但没有给出登录信息。", "Bilibili confirmed the scan, but handed over no login."),
          AGAIN,
        );
      const identity = await need(LOGIN_CHECK, identityIn, { ...device, ...cookies });
      if (identity === "logged_out" || identity.uid !== cookies.DedeUserID)
        throw new UserError(
          t("B 站不认它刚给出的登录信息。", "Bilibili does not accept the login that it handed over."),
          AGAIN,
        );
      writeJson(files.login, { cookies, refresh: { token: state.refresh_token, checkedAt: clock.now() } });
      return { uid: identity.uid, name: identity.name };
    }
    throw new UserError(
      t("还没在 App 里确认，二维码就过期了。", "The code expired before it was confirmed in the app."),
      AGAIN,
    );
  } finally {
    signal?.removeEventListener("abort", close);
    await close();
  }
}

function setBy(reply: Reply): Cookies {
  return reply.kind === "answered" ? reply.cookies : {};
}

function loginIn(cookies: Cookies): z.infer<typeof loginCookies> | undefined {
  return loginCookies.safeParse(Object.fromEntries(Object.entries(cookies).filter(([name]) => NAMES.includes(name))))
    .data;
}

/** The address carries either the cookies, or a ticket that one visit exchanges for them. */
async function loginBehind(address: string, ask: Ask): Promise<ReturnType<typeof loginIn>> {
  if (!URL.canParse(address)) return undefined;
  const { origin, pathname, search } = new URL(address);
  const carried = loginIn(cookiesOf(search.slice(1).split("&")));
  const host = (["passport", "game"] as const).find((name) => HOSTS[name][0] === origin);
  return carried ?? (host && loginIn(setBy(await ask({ host, path: pathname + search }))));
}
