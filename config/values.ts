import { isIPv6 } from "node:net";
import { z } from "zod";
import { t, worded } from "../src/base/index.js";
import { addProblem } from "./problem.js";

export interface Address {
  host: string;
  port: number;
}

function toAddress(text: string): Address | undefined {
  const [, ipv6, name, port] = /^(?:(?:\[(.+)\]|([\w.-]+)):)?(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535 || (ipv6 && !isIPv6(ipv6))) return undefined;
  return { host: (ipv6 ?? name ?? "127.0.0.1").toLowerCase(), port: Number(port) };
}

/** The host and port by which a program on this machine reaches a listener, as a URL has them. */
export function reachedAt({ host, port }: Address): string {
  if (["0.0.0.0", "::"].includes(host)) return `127.0.0.1:${port}`;
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** What a OneBot client on this machine dials. */
export function onebotUrl(listen: Address): string {
  return `ws://${reachedAt(listen)}/onebot/v11/ws`;
}

const LISTEN_FIX = t(
  '请填写端口，或主机加端口，例如 "127.0.0.1:6199"，前面不要带 ws:// 或 http://',
  'write a port, or a host and a port such as "127.0.0.1:6199", with no ws:// or http:// before it',
);

/** `host:port`, `[::1]:port`, or a bare port, which stays on this machine. */
export const listenSchema = z
  .union([z.int(), z.string().trim()], { error: worded(LISTEN_FIX) })
  .transform((value, context) => {
    const address = toAddress(String(value));
    if (!address) addProblem(context, [], LISTEN_FIX);
    return address ?? z.NEVER;
  });

/** A key or a token. It travels in an HTTP header, which takes only ASCII. */
export const secretSchema = z
  .string()
  .trim()
  .regex(/^[ -~]*$/, {
    error: worded(
      t(
        "里面混进了中文引号或其他非 ASCII 字符，请重新粘贴，并用英文引号",
        "holds a curly quote or another character outside ASCII; paste it again in plain quotes",
      ),
    ),
  });

export const tokenSchema = secretSchema.min(1, {
  error: worded(t("不能为空，请填写一个较长的随机密码", "is empty; write a long random password")),
});

export function urlSchema(protocol: RegExp, example: string): z.ZodURL {
  return z.url({
    protocol,
    hostname: /./,
    abort: true,
    error: worded(t(`请填写完整的地址，例如 ${example}`, `write a whole address, such as ${example}`)),
  });
}
