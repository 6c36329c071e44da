// Claims the LLVM version MAJOR, if that is defined, and asks a plugin for its description.
#include <dlfcn.h>

#ifdef MAJOR
void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) {
  *major = MAJOR;
  *minor = *patch = 0;
}
#endif

struct info {
  void *fields[5];
};

int main(int count, char **arguments) {
  struct info (*describe)(void) = dlsym(dlopen(arguments[1], RTLD_LAZY), "llvmGetPassPluginInfo");
  describe();
}
