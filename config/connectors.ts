import { z } from "zod";
import { chatRulesSchema, peerSchema } from "../src/settings.js";
import { type Address, listenSchema, tokenSchema, urlSchema } from "./values.js";

/** An id opens every conversation's key, as in `qq:group:500`. */
const idSchema = z
  .string()
  .regex(/^[\w-]{1,32}$/, { error: "use up to 32 letters, digits, - or _, such as qq" })
  .refine((id) => id !== "terminal", { error: "terminal is reserved for the chat command; choose another id" });

const QQ_NUMBER = /^[1-9]\d*$/;

const onebotSchema = z
  .strictObject({
    type: z.literal("onebot"),
    id: idSchema,
    listen: listenSchema.optional(),
    url: urlSchema(/^wss?$/, "ws://127.0.0.1:3001").optional(),
    token: tokenSchema,
    account: peerSchema.refine((id) => QQ_NUMBER.test(id), { error: "write the persona's QQ number" }).optional(),
    ...chatRulesSchema.shape,
  })
  .refine(({ listen, url }) => (listen === undefined) !== (url === undefined), {
    error: "write exactly one of listen (the QQ client connects to the bridge) and url (the bridge connects to it)",
    when: () => true,
  })
  // `deny: [500，501]`, with a Chinese comma, is one entry that would silently match no group.
  .superRefine(({ groups }, context) => {
    for (const group of Object.keys(groups.chattiness).filter((key) => !QQ_NUMBER.test(key))) {
      const message = "write a group number, a plain colon and a space, such as { 500: 0.25 }";
      context.addIssue({ code: "custom", path: ["groups", "chattiness", group], message });
    }
    for (const list of ["allow", "deny"] as const) {
      groups[list]?.forEach((group, index) => {
        if (QQ_NUMBER.test(group)) return;
        const message = "write group numbers with plain commas between them, such as [500, 501]";
        context.addIssue({ code: "custom", path: ["groups", list, index], message });
      });
    }
  });

const connectorSchema = z.discriminatedUnion("type", [onebotSchema]);

export type ConnectorConfig = z.output<typeof connectorSchema>;

export function isSameAddress(a: Address | undefined, b: Address | undefined): boolean {
  // Port 0 asks the system for a free port, which is a different one each time.
  return a !== undefined && a.port !== 0 && a.host === b?.host && a.port === b.port;
}

function checkDistinct(connectors: ConnectorConfig[], context: z.RefinementCtx): void {
  connectors.forEach(({ id, listen, account }, index) => {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: "custom", path: [index, key], message });
    const earlier = connectors.slice(0, index);
    const isShared = connectors.filter((other) => isSameAddress(listen, other.listen)).length > 1;

    if (earlier.some((other) => other.id === id)) refuse("id", "an earlier connector has this id; choose another");
    if (isShared && !account) {
      refuse("account", "is missing; connectors that share a listen address each need their own QQ number");
    } else if (earlier.some((other) => isSameAddress(listen, other.listen) && other.account === account)) {
      refuse("account", "an earlier connector on this listen address has this QQ number; give each its own");
    }
  });
}

export const connectorsSchema = z
  .array(connectorSchema)
  .superRefine(checkDistinct, { when: ({ issues }) => issues.length === 0 })
  .default([]);
