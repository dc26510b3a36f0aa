/**
 * One spelling for the SSH, scp and HTTPS addresses of a repository: `github.com/acme/fleet`. It has no user, token
 * or port.
 */
export function repositoryOf(url: string): string {
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(url);
  const address = url
    .trim()
    .replace(/^[a-z][a-z\d+.-]*:\/\//i, '')
    .replace(/^[^/]*@/, '')
    .replace(/[?#].*/s, '');
  return (hasScheme ? address.replace(/^([^/:]*):\d*\/?/, '$1/') : address.replace(/^([^/:]+):\/?/, '$1/'))
    .toLowerCase()
    .replace(/(\.git)?\/*$/, '')
    .replace(/^ssh\.dev\.azure\.com\/v3\//, 'dev.azure.com/')
    .replace(/^(www|ssh|altssh)\./, '')
    .replace('/_git/', '/');
}
