class RenderMiddleware:
    pass
