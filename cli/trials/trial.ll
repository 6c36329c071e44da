; For `drtopt doctor`: one block that the plugin must promote.
declare ptr @GC_malloc(i64)

define i8 @pick(i64 %index) {
  %block = call ptr @GC_malloc(i64 16)
  store i8 1, ptr %block
  %element = getelementptr i8, ptr %block, i64 %index
  %value = load i8, ptr %element
  ret i8 %value
}
