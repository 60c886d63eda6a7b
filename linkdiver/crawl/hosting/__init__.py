"""The redirects and rewrites that Netlify, Cloudflare Pages and Vercel apply to a built folder."""
