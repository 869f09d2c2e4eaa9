// Messages to and from the parent.
#pragma once

#include "protocol.h"

static void sendBytes(const void *p, u64 n) {
  for (const char *at = (const char *)p; n > 0;) {
    long sent = write(ReplyFd, at, n);
    if (sent < 0 && errno == EINTR) continue;
    if (sent <= 0) _exit(0);
    at += sent, n -= sent;
  }
}

static void send(Message kind, const void *body, u64 n) {
  u64 message[128] = {kind, n};
  if (n > sizeof message - 16) return sendBytes(message, 16), sendBytes(body, n);
  memcpy(message + 2, body, n);
  sendBytes(message, 16 + n);
}

static void receive(void *p, u64 n) {
  for (char *at = (char *)p; n > 0;) {
    long got = read(RequestFd, at, n);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) _exit(0);
    at += got, n -= got;
  }
}

[[noreturn]] static void die(const char *doing, const char *why = nullptr) {
  char text[512];
  snprintf(text, sizeof text, "%s: %s", doing, why ? why : strerror(errno));
  send(Failed, text, strlen(text));
  _exit(1);
}

// watchParent ends the process when the parent's end of the pipe closes, even during an endless kernel.
static void *watchParent(void *) {
  pollfd request = {RequestFd, 0, 0};
  while (poll(&request, 1, -1) <= 0) {}
  _exit(0);
}
