System.Console.WriteLine(typeof(int).MakeArrayType(2).FullName);
