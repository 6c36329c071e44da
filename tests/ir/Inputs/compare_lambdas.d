import pin_keeps_lambda_address;

int main() { return libraryHandler() is handler() ? 0 : 1; }
