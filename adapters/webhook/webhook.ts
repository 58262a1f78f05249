import type { Webhook } from "../../src/alerts/alert.js";
import { parseJson } from "../../src/model/answer.js";
import { prefixOf } from "../../src/turn/quoting.js";

/** `{{title}}` and `{{text}}` are filled in, in the URL and in any string of the body. */
export interface WebhookOptions {
  url: string;
  headers: Record<string, string>;
  /** Posted as JSON. Without one, the request is a GET. */
  body?: unknown;
  /** For a service that answers 200 whatever happened: the `code` in its answer that means success. */
  okCode?: number;
  /** For a service that takes only one short line as the title. */
  maxTitle?: number;
}

const TIMEOUT_MS = 10_000;

export function createWebhook({ url, headers, body, okCode, maxTitle }: WebhookOptions): Webhook {
  return {
    async post({ title, text }) {
      const notice = { title: maxTitle ? prefixOf(title.replace(/\s+/g, " "), maxTitle) : title, text };
      const fill = (template: string, encode: (text: string) => string): string =>
        template.replace(/\{\{(title|text)\}\}/g, (_, name: "title" | "text") => encode(notice[name]));
      try {
        const response = await fetch(fill(url, encodeURIComponent), {
          method: body === undefined ? "GET" : "POST",
          headers: { "content-type": "application/json", ...headers },
          body: JSON.stringify(body, (_, value) => (typeof value === "string" ? fill(value, String) : value)),
          redirect: "manual",
          signal: AbortSignal.timeout(TIMEOUT_MS),
        });
        const { code } = Object(parseJson(await response.text()));
        if (!response.ok) return `It answered HTTP ${response.status}. Check the key or the address in alerts.webhook.`;
        return okCode === undefined || code === okCode
          ? null
          : `It refused with code ${Number(code)}. Check the key, and the day's quota.`;
      } catch {
        // The error's own text can hold the address, which is a secret.
        return "It could not be reached, or did not answer in 10 s. Check the network and alerts.webhook.";
      }
    },
  };
}
