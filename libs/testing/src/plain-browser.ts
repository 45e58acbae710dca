/** A browser with cookies and forms and no scripts: enough to sign in. */
export class PlainBrowser {
  private readonly cookies = new Map<string, string>();

  /** One request. Like a real browser, it shares cookies between the ports of a host. */
  async visit(url: string | URL, form?: URLSearchParams): Promise<Response> {
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, {
      redirect: 'manual',
      headers: { cookie },
      ...(form && { method: 'POST', body: form }),
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name = '', value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return response;
  }

  /** Follows redirects and sends each form as `name`, until a page has none or `stopAt` is next. It returns the last address. */
  async signIn(start: string, name: string, stopAt = /#token=/): Promise<URL> {
    let url = new URL(start);
    let form: URLSearchParams | undefined;
    while (!stopAt.test(url.href)) {
      const response = await this.visit(url, form);
      const page = await response.text();
      if (response.status >= 400)
        throw new Error(`${url.pathname} said ${response.status}: ${page}`);
      const location = response.headers.get('location');
      const next = location ?? /<form[^>]* action="([^"]+)"/.exec(page)?.[1];
      if (!next) break;
      const hidden = [...page.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)];
      const values = Object.fromEntries(hidden.map(([, key = '', value = '']) => [key, value]));
      form = location ? undefined : new URLSearchParams({ ...values, name });
      url = new URL(next, url);
    }
    return url;
  }
}
