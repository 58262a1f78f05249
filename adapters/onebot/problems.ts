import { UserError } from "../../src/user-error.js";
/** Everything that the operator may be told about a connection, each with its fix. */
export interface Problem {
  problem: string;
  fix: string;
}

export function nobodyConnected(address: string): Problem {
  return {
    problem: `No OneBot implementation is connected to ${address}.`,
    fix: `In NapCat, add a WebSocket client with the URL ws://${address}/onebot/v11/ws and this connector's token.`,
  };
}

export function cannotListen(address: string, code: string): Problem {
  if (code === "EADDRINUSE") {
    return {
      problem: `${address} is already in use.`,
      fix: "Stop the program that holds it, perhaps another bridge, or give this connector's `listen:` another port. The bridge takes it as soon as it is free.",
    };
  }
  return {
    problem: `Cannot listen on ${address} (${code}).`,
    fix: "Set this connector's `listen:` to an address of this machine and a free port, such as 127.0.0.1:6199.",
  };
}

export function unreachable(host: string, cause?: string): Problem {
  return {
    problem: cause ? `Cannot connect to ${host} (${cause}).` : `Not connected to ${host}.`,
    fix: "Start the OneBot implementation, turn on its WebSocket server, and check this connector's `url:`.",
  };
}

export function wrongAccount(found: string, expected: string): Problem {
  return {
    problem: `QQ ${found} connected, but this connector belongs to ${expected}.`,
    fix: `To switch, set \`account: "${found}"\` on this connector. To use both, add a second connector for it.`,
  };
}

export const WRONG_TOKEN: Problem = {
  problem: "The OneBot implementation and this connector have different tokens.",
  fix: "Copy this connector's `token:` into the token field of the OneBot implementation's connection.",
};

export const WHICH_ACCOUNT: Problem = {
  problem: "A connection did not say which account it is, and several connectors share its token.",
  fix: "Give each connector its own `token:`.",
};

export const HALF_A_PAIR: Problem = {
  problem: "Only one connection of an API and Event pair is open.",
  fix: "Point both at this connector, or use one Universal connection.",
};

export const ONE_WAY_URL: Problem = {
  problem: "This connector's `url:` ends in /api or /event, which carry only half of the traffic.",
  fix: "Remove that ending.",
};

export const SILENT_LINK: Problem = {
  problem: "The connection opened, but get_login_info was never answered.",
  fix: "Check the path of the URL, as LLOneBot stays silent on any path but /, or restart the OneBot implementation.",
};

export const NOT_LOGGED_IN: Problem = {
  problem: "The OneBot implementation is connected, but not logged in to QQ.",
  fix: "Log in there, usually by scanning its QR code.",
};

export const LOGGED_OUT: Problem = {
  problem: "QQ has logged the account out.",
  fix: "Restart the OneBot implementation and log in again.",
};

export const SENDS_IN_DOUBT: Problem = {
  problem: "Several sends in a row were not confirmed, so sending is paused.",
  fix: "It resumes by itself. If this recurs, check in the QQ app whether the account is restricted, and log in again.",
};

export const STOPPED: Problem = { problem: "The connector is stopped.", fix: "Start the bridge." };

export function selfEchoOff(fix: string): Problem {
  return { problem: "Self echo is off, so a send that times out can never be confirmed.", fix };
}

export function toError({ problem, fix }: Problem): Error {
  return new UserError(`${problem} ${fix}`);
}
