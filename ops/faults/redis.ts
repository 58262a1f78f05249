import type { Catalogue } from "./translate.js";

export const REDIS: Catalogue = {
  "It is out of memory": "它的内存用完了",
  "Raise its maxmemory, or free some": "请调高它的 maxmemory，或者腾出一些内存",
  "It is a read-only replica": "它是只读的从节点",
  "Point redisUrl at the primary": "请把 redisUrl 指向主节点",
  "It takes no writes, as it cannot save to its disk": "它存不了盘，所以拒绝写入",
  "Free some space there, or turn its saving off": "请给它的磁盘腾出空间，或者关掉它的持久化",
  "Its user lacks a permission": "它的用户权限不够",
  "Allow that user all commands, on the keys that begin with persona-":
    "请允许该用户对以 persona- 开头的键执行所有命令",
  "It refuses the queue's commands": "它拒绝执行队列的命令",
  "Use a plain Redis or Valkey, or remove redisUrl": "请改用普通的 Redis 或 Valkey，或者删掉 redisUrl",
  "Its version is too old": "它的版本太旧",
  "Install Redis 6.2 or later, or remove redisUrl": "请安装 Redis 6.2 或更高版本，或者删掉 redisUrl",
  "It is a cluster": "它是集群",
  "Use a single server, or remove redisUrl": "请改用单机的 Redis，或者删掉 redisUrl",
};
