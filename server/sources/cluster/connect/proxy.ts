import http from 'node:http';
import https from 'node:https';
import { BlockList, isIP, type Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';
import { bareHost, isLoopback } from '@/server/platform/hosts';
import type { Clock } from '@/server/platform/timing';
import { proxyContextFor } from './trust';

const TUNNEL_TIMEOUT_MS = 30_000;

/** kubectl's rules, which Node's proxy libraries lack: loopback is exempt, and NO_PROXY takes CIDRs and subdomains. */
export function proxyFromEnvironment(server: URL, env: NodeJS.Dict<string>): string | undefined {
  const read = (name: string): string | undefined => env[name] || env[name.toLowerCase()] || undefined;
  const isTls = server.protocol === 'https:';
  const host = bareHost(server.hostname);
  const port = server.port || (isTls ? '443' : '80');
  const exemptions = (read('NO_PROXY') ?? '').toLowerCase().split(',');
  if (isLoopback(host) || exemptions.some((entry) => exempts(entry.trim(), host, port))) return undefined;
  return read(isTls ? 'HTTPS_PROXY' : 'HTTP_PROXY');
}

function exempts(entry: string, host: string, port: string): boolean {
  if (entry === '*' || entry === host) return true;
  if (entry.includes('/')) return isInRange(host, entry);
  const [, name = '', entryPort = port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (name === '' || entryPort !== port) return false;
  if (isIP(host)) return name === host;
  const domain = name.replace(/^\*/, '');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function isInRange(host: string, cidr: string): boolean {
  const [address = '', bits = ''] = cidr.split('/');
  const version = isIP(address);
  if (version === 0 || isIP(host) !== version || !/^\d+$/.test(bits)) return false;
  if (Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(address, Number(bits), family);
  return range.check(host, family);
}

type Route = { server: string; proxy?: string; env: NodeJS.Dict<string> };

/** TLS settings travel with each request, so that a renewed client certificate gets connections of its own. */
export function createAgent({ server, proxy, env }: Route, clock: Clock): http.Agent {
  const options = { keepAlive: true, keepAliveMsecs: 15_000, maxFreeSockets: 8 };
  if (proxy === undefined) return server.startsWith('https:') ? new https.Agent(options) : new http.Agent(options);
  // As in kubectl, a SOCKS proxy resolves the server's name.
  if (proxy.startsWith('socks')) return new SocksProxyAgent(proxy.replace(/^socks5:/, 'socks5h:'), options);
  return new TunnelAgent(proxy.includes('://') ? proxy : `http://${proxy}`, options, env, clock);
}

/** The library waits for ever on a proxy that never answers, and ending the request does not close that socket. */
class TunnelAgent extends HttpsProxyAgent<string> {
  private proxyContext?: SecureContext;

  constructor(
    proxy: string,
    options: http.AgentOptions,
    private readonly env: NodeJS.Dict<string>,
    private readonly clock: Clock,
  ) {
    super(proxy, options);
  }

  override connect(...request: Parameters<HttpsProxyAgent<string>['connect']>): Promise<Socket> {
    if (this.proxy.protocol === 'https:') {
      const { ca } = request[1] as { ca?: Buffer };
      this.connectOpts.secureContext = this.proxyContext ??= proxyContextFor(ca, this.env);
    }
    const opening = new AbortController();
    // Read at once by the call below, so that each tunnel has a signal of its own.
    this.connectOpts.signal = opening.signal;
    const cancelTimeout = this.clock.after(TUNNEL_TIMEOUT_MS, () => opening.abort());
    return super.connect(...request).finally(cancelTimeout);
  }
}
