import { createHash } from "node:crypto";

export const ok = (data) => ({ code: 0, message: "0", data });

const ORDER = "46 47 18 2 53 8 23 32 15 50 10 31 58 3 45 35 27 43 5 49 33 9 42 19 29 28 14 39 12 38 41 13".split(" ");
const md5 = (text) => createHash("md5").update(text).digest("hex");
const pairs = (cookies) => Object.entries(cookies).map(([name, value]) => `${name}=${value}`);

/** Bilibili's logins, their refresh and the signing keys. An answer's `setCookies` become headers. */
export class Accounts {
  uid;
  name = "小满";
  /** How a scan hands the cookies over: `header`, `query`, `ticket` or `nothing`. */
  handOver = "header";
  ticketHost = "passport.biligame.com";
  /** The state of the QR code: `waiting`, `scanned`, `confirmed` or `expired`. */
  code = "confirmed";
  wantsRefresh = false;
  devicesIssued = 0;
  /** Called as a refresh is confirmed, before the old cookies die. */
  onConfirm = () => {};
  #now;
  #logins = new Map();
  #tickets = new Map();
  #keys = ["7cd084941338484aae1ad9425b84077c", "4932caff0ff746eab6f01bf08b70ac45"];
  #serial = 0;

  constructor(uid, now) {
    this.uid = uid;
    this.#now = now;
  }

  /** A working login, as a browser's `Cookie` header. */
  issueCookie() {
    return [...pairs(this.#issue().cookies), "buvid3=from-a-browser"].join("; ");
  }

  expire() {
    this.#logins.clear();
  }

  changeKeys() {
    this.#keys = this.#keys.map(md5);
  }

  loginOf(cookies) {
    return this.#logins.get(cookies.SESSDATA);
  }

  /** Checks the query as it came over the wire. */
  isSigned(search) {
    const parts = search.slice(1).split("&");
    const signed = parts.filter((part) => !part.startsWith("w_rid=")).sort();
    const key = ORDER.map((position) => this.#keys.join("")[position]).join("");
    return signed.some((part) => part.startsWith("wts=")) && parts.includes(`w_rid=${md5(signed.join("&") + key)}`);
  }

  /** The paths that need no login. */
  answerAnyone(path, query, login) {
    switch (path) {
      case "/x/frontend/finger/spi":
        return ok({ b_3: `device-${++this.devicesIssued}`, b_4: "b4==" });
      case "/x/web-interface/nav": {
        const [img_url, sub_url] = this.#keys.map((key) => `https://images.invalid/wbi/${key}.png`);
        const wbi_img = { img_url, sub_url };
        if (!login) return { code: -101, message: "账号未登录", data: { isLogin: false, wbi_img } };
        return ok({ isLogin: true, mid: BigInt(login.cookies.DedeUserID), uname: this.name, wbi_img });
      }
      case "/x/passport-login/web/qrcode/generate": {
        const qrcode_key = md5(`code ${++this.#serial}`);
        this.#tickets.set(qrcode_key, true);
        return ok({ url: `https://scan.invalid/?qrcode_key=${qrcode_key}`, qrcode_key });
      }
      case "/x/passport-login/web/qrcode/poll":
        return this.#poll(query.get("qrcode_key"));
      case "/x/passport-login/web/crossDomain":
        return { status: 302, text: "", setCookies: this.#tickets.get(query.get("ticket")) };
    }
  }

  answer(path, query, form, login) {
    if (path.startsWith("/correspond/1/")) {
      // Only Bilibili holds the key that opens it, so only its form can be checked.
      if (!/\/[0-9a-f]{256}$/.test(path)) return { status: 404, text: "" };
      return { text: `<html><body><div id="1-name">${md5(login.token)}</div></body></html>` };
    }
    switch (path) {
      case "/x/passport-login/web/cookie/info":
        if (query.get("csrf") !== login.cookies.bili_jct) return { code: -111 };
        return ok({ refresh: this.wantsRefresh, timestamp: this.#now() });
      case "/x/passport-login/web/cookie/refresh": {
        if (form.get("refresh_token") !== login.token || form.get("refresh_csrf") !== md5(login.token))
          return { code: 86095 };
        const next = Object.assign(this.#issue(), { replaces: login });
        this.wantsRefresh = false;
        return { ...ok({ refresh_token: next.token }), setCookies: next.cookies };
      }
      case "/x/passport-login/web/confirm/refresh":
        if (form.get("refresh_token") !== login.replaces?.token) return { code: -400 };
        this.onConfirm();
        this.#logins.delete(login.replaces.cookies.SESSDATA);
        return ok(undefined);
    }
  }

  #issue() {
    const serial = ++this.#serial;
    const cookies = { SESSDATA: `secret${serial}%2C18%2Cab*c1`, bili_jct: md5(`csrf ${serial}`), DedeUserID: this.uid };
    const login = { cookies, token: `refresh-${serial}` };
    this.#logins.set(cookies.SESSDATA, login);
    return login;
  }

  #poll(key) {
    const code = this.#tickets.has(key) ? { waiting: 86101, scanned: 86090, expired: 86038 }[this.code] : 86038;
    if (code) return ok({ code, url: "", refresh_token: "" });
    this.#tickets.delete(key);
    const { cookies, token } = this.#issue();
    if (this.handOver === "ticket") this.#tickets.set(token, cookies);
    const search = this.handOver === "query" ? [...pairs(cookies), "gourl=x"].join("&") : `ticket=${token}`;
    const url = `https://${this.ticketHost}/x/passport-login/web/crossDomain?${search}`;
    return { ...ok({ code: 0, url, refresh_token: token }), setCookies: this.handOver === "header" ? cookies : {} };
  }
}
