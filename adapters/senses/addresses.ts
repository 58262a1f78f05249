import { BlockList, isIP } from "node:net";

function listOf(family: "ipv4" | "ipv6", ...subnets: string[]): BlockList {
  const list = new BlockList();
  for (const [address = "", bits] of subnets.map((it) => it.split("/"))) list.addSubnet(address, Number(bits), family);
  return list;
}

const SPECIAL_V4 = listOf(
  "ipv4",
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/3",
);
const GLOBAL_V6 = listOf("ipv6", "2000::/3");
/** Teredo and 6to4, which wrap an IPv4 address of any kind. */
const TUNNELS_V6 = listOf("ipv6", "2001::/32", "2002::/16");

/** False for private, loopback, link-local and reserved addresses, and for what is no address at all. */
export function isPublic(address: string): boolean {
  if (isIP(address) === 4) return !SPECIAL_V4.check(address, "ipv4");
  return isIP(address) === 6 && GLOBAL_V6.check(address, "ipv6") && !TUNNELS_V6.check(address, "ipv6");
}
