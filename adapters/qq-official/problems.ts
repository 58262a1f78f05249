/** Everything that the operator may be told about the connection, each with its fix. */
export interface Problem {
  /** `offline` is for what will not pass by itself, and alerts at once. */
  state: "connecting" | "offline";
  problem: string;
  fix: string;
}

export const CONNECTING: Problem = {
  state: "connecting",
  problem: "Not connected to QQ's gateway yet.",
  fix: "It connects by itself.",
};

export const STOPPED: Problem = {
  state: "connecting",
  problem: "The QQ bot is stopped.",
  fix: "Start the bridge.",
};

export const BAD_CREDENTIALS: Problem = {
  state: "offline",
  problem: "QQ refused the bot's AppID or secret.",
  fix: "Copy both from the bot's console at q.qq.com into this connector's `appId:` and `secret:`, and restart.",
};

export const ADDRESS_NOT_ALLOWED: Problem = {
  state: "offline",
  problem: "This machine's public IP address is not on the bot's allow-list.",
  fix: "Add it to IP白名单 in the bot's console at q.qq.com. A home connection's address changes from time to time.",
};

export function callFailed(setting: "apiUrl" | "tokenUrl", cause: string): Problem {
  return {
    state: "connecting",
    problem: `QQ gave no ${setting === "tokenUrl" ? "access token" : "gateway address"} (${cause}).`,
    fix: `It is tried again. If this lasts, check the network and this connector's \`${setting}:\`.`,
  };
}

export function dropped(cause: string): Problem {
  return {
    state: "connecting",
    problem: `The connection to QQ's gateway ended (${cause}).`,
    fix: "It reconnects by itself. If this lasts, check the network.",
  };
}

/** For a close code after which QQ is not to be dialled again. */
export function shutOut(code: number): Problem | undefined {
  const stop = (why: string, fix: string): Problem => ({
    state: "offline",
    problem: `${why} (close code ${code}).`,
    fix: `${fix} Then restart the bridge.`,
  });
  if (code === 4914) return stop("QQ has delisted the bot", "Publish it again in its console at q.qq.com.");
  if (code === 4915) return stop("QQ has banned the bot", "Appeal in its console at q.qq.com.");
  if (code === 4013 || code === 4014)
    return stop("The bot may not hear private and group messages", "Turn both on in its console at q.qq.com.");
  if ([4001, 4002, 4010, 4011, 4012].includes(code))
    return stop("QQ's gateway refused what the bridge sent", "Update the bridge, or report this.");
  return undefined;
}
